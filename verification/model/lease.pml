/*
 * One name, two clients and a store that keeps its data: grant, local hand-off, renewal, expiry and release, over a
 * network that loses, delays and reorders. A client may stand still for any time, which also covers a crash.
 *
 * To keep the search short, each client asks once. Client 0 may repeat its request and have two messages under way.
 *
 * A refusal leaves client 0 a place, and client 1's release grants to it for as long as that would last.
 * No caller waits for the answer to its release, so a release in the background is covered too.
 *
 * Checked: valid leases exclude each other, tokens rise, and the store keeps no grant that its client has forgotten.
 * Each BREAK_ macro takes one safeguard out. The rest of the queue is left out: it decides who is granted, never how many.
 */

#define LEASE 3           /* in ticks */
#define ACQUIRES (2 - c)  /* requests that client c may send, repeats included; this bounds the tokens */

#ifdef BREAK_MARGIN
#define MARGIN 0
#else
#define MARGIN 1    /* the one tick by which a client's clock may fall behind */
#endif

mtype = { idle, bidding, holding, releasing, acquire, renew, release, yes, no };

typedef Message {
    mtype verb;     /* 0 if there is none */
    mtype answer;   /* 0 until the store has run it */
    byte id;
    byte age;       /* on the sender's clock */
    byte token
}

typedef Client {
    mtype state = idle;
    byte id;        /* of its present request or grant */
    byte left;      /* until its deadline */
    byte token;
    bit spare;      /* a token reserved for a hand-off */
    byte sent;
    Message flight[2]
}

Client client[2];

byte holder, ttl, holds, granted, counter;  /* the store */
bit late;           /* the grant was made by a request that arrived after its client had finished with that id */
bit drifted;
byte newest;        /* the highest token that any caller has had */

byte place, placeAttempt;   /* how long client 0's place lasts, and which of its requests made it */
byte attempt;               /* of the request that is being served */
byte asked;                 /* the age of client 0's last request */
byte newsToken, newsAttempt;    /* a message about a direct grant, if the token is not 0 */

#define me client[c]
#define m me.flight[f]
#define valid(c) (client[c].state == holding && client[c].left > 0)
#define known(c) (client[c].state != idle && client[c].id == holder)

inline check() {
    assert(!(valid(0) && valid(1)));                        /* exclusion */
    assert(!valid(0) || holder == client[0].id);            /* and its reason: the store still has the grant */
    assert(!valid(1) || holder == client[1].id);
    assert(holder == 0 || known(0) || known(1) || late)     /* no orphan, except one that is left to lapse */
}

inline send(what) { m.verb = what; m.id = me.id }

inline forget() { m.verb = 0; m.answer = 0; m.id = 0; m.age = 0; m.token = 0 }

inline free() { holder = 0; ttl = 0; holds = 0; granted = 0; late = 0 }

inline issue(fresh) {
    assert(fresh > newest);                                 /* fencing */
    newest = fresh;
    me.token = fresh
}

inline serve() {
    attempt = m.token;
    m.answer = no;
    if
    :: m.verb == acquire && holder == 0 ->
        holder = m.id; ttl = LEASE; holds = 1; granted = counter + 1;
        late = !(me.id == m.id && (me.state == bidding || me.state == holding));
#ifdef BREAK_RESERVATION
        counter = counter + 1;
#else
        counter = counter + 2;
#endif
        m.answer = yes; m.token = granted
    :: m.verb == acquire && holder == m.id ->
#ifdef BREAK_REPEAT
        holds++;
#endif
        ttl = LEASE; m.answer = yes; m.token = granted
    :: m.verb == renew && holder == m.id -> ttl = LEASE; m.answer = yes
#ifdef BREAK_RENEWAL
    :: m.verb == renew && holder == 0 -> holder = m.id; ttl = LEASE; holds = 1; m.answer = yes
#endif
#ifdef BREAK_OWNER_CHECK
    :: m.verb == release && holder != 0 ->
#else
    :: m.verb == release && holder == m.id ->
#endif
        holds--;
        if :: holds == 0 -> free() :: else fi
    :: else
    fi;
    if
    :: c == 0 && m.verb == acquire && m.answer == no -> place = LEASE; placeAttempt = attempt
    :: c == 0 && (m.verb == release || m.answer == yes) -> place = 0; placeAttempt = 0
    :: c == 1 && m.verb == release && holder == 0 && place > 0 ->
        holder = 1; ttl = place; holds = 1; granted = counter + 1; counter = counter + 2;
        late = client[0].state != bidding;
        newsToken = granted; newsAttempt = placeAttempt; place = 0; placeAttempt = 0
    :: else
    fi;
    attempt = 0;
    if :: m.verb == acquire && m.answer == no -> forget() :: else fi  /* a refusal changes nothing */
}

/* The deadline counts from the sending, and a lease that has run out stays lost. */
inline receive() {
#ifdef BREAK_DEADLINE
    m.age = 0;
#endif
    if
    :: m.id == me.id && m.answer == yes && m.age + MARGIN < LEASE && m.verb == acquire && me.state == bidding ->
        me.state = holding; me.left = LEASE - MARGIN - m.age; me.spare = 1; issue(m.token)
    :: m.id == me.id && m.answer == yes && m.age + MARGIN + me.left < LEASE && m.verb == renew && valid(c) ->
        me.left = LEASE - MARGIN - m.age
    :: m.id == me.id && m.answer == no && m.verb == renew && me.state == holding -> me.left = 0
    :: m.id == me.id && m.verb == release && me.state == releasing -> me.state = idle
    :: else
    fi;
    forget()
}

proctype Caller(byte c) {
end:
    do
    :: d_step { me.id == 0 -> me.state = bidding; me.id = c + 1 }
    :: d_step { valid(c) && me.spare -> me.spare = 0; issue(me.token + 1) }
    :: d_step { me.state == holding -> me.state = releasing; me.left = 0; me.token = 0; me.spare = 0 }
#ifdef BREAK_WITHDRAWAL
    :: d_step { me.state == bidding -> me.state = idle; check() }
#else
    :: d_step { me.state == bidding -> me.state = releasing }  /* a time-out, an interrupt or a cancellation */
#endif
    od
}

proctype Wire(byte c; byte f) {
end:
    do
    :: d_step { m.verb == 0 && me.state == bidding && me.sent < ACQUIRES ->
        me.sent++; send(acquire);
        if :: c == 0 -> m.token = me.sent; asked = 0 :: else fi
    }
    :: d_step { m.verb == 0 && valid(c) -> send(renew) }
    #ifdef BREAK_BACKGROUND
    :: d_step { m.verb == 0 && me.state == releasing -> send(release); me.state = idle; check() }
#else
    :: d_step { m.verb == 0 && me.state == releasing -> send(release) }
#endif
    :: d_step { m.verb != 0 && m.answer == 0 -> serve(); check() }
    :: d_step { m.answer != 0 -> receive(); check() }
    :: d_step { m.verb != 0 -> forget() }
    od
}

/* The deadline of a direct grant counts from the request that made the place, which must be the last one sent. */
proctype News(byte c) {
end:
    do
    :: d_step { newsToken != 0 ->
#ifdef BREAK_NEWS_AGE
        asked = 0;
#endif
#ifdef BREAK_NEWS_ATTEMPT
        newsAttempt = me.sent;
#endif
        if
        :: me.state == bidding && newsAttempt == me.sent && asked + MARGIN < LEASE ->
            me.state = holding; me.left = LEASE - MARGIN - asked; me.spare = 1; issue(newsToken)
        :: else
        fi;
        newsToken = 0; newsAttempt = 0; check()
    }
    :: d_step { newsToken != 0 -> newsToken = 0; newsAttempt = 0 }
    od
}

inline older(message) {
    if :: message.verb != 0 && message.verb != release && message.age < LEASE - MARGIN -> message.age++ :: else fi
}

inline tickClient(one) {
    if :: one.left > 0 -> one.left-- :: else fi;
    older(one.flight[0]);
    older(one.flight[1])
}

inline tickAsked() {
    if :: client[0].sent > 0 && asked < LEASE - MARGIN -> asked++ :: else fi
}

inline tickStore() {
    if :: place > 0 -> place-- :: else fi;
    if :: ttl == 1 -> free() :: ttl > 1 -> ttl-- :: else fi
}

init {
    atomic { run Caller(0); run Caller(1); run Wire(0, 0); run Wire(0, 1); run Wire(1, 0); run News(0) }
    do
    :: d_step { tickStore(); tickAsked(); tickClient(client[0]); tickClient(client[1]); check() }
    :: d_step { !drifted -> drifted = 1; tickStore(); tickClient(client[1]); check() }
    od
}
