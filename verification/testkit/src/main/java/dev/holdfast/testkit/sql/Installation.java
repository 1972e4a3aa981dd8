package dev.holdfast.testkit.sql;

import java.nio.file.Path;
import java.util.List;

/** The programs of one database product on this machine, and what differs between products in running them. */
interface Installation {

    /** Creates the files of a new server, with the administrator's account, in an empty directory. */
    void initialise(Path directory);

    /** Returns the command that runs the server in that directory. Further {@code --name=value} override its settings. */
    List<String> command(Path directory, int port);

    /** Returns what the server logs once it takes connections. */
    String readyMessage();

    /** Returns the signal on which the server ends at once, and leaves nothing behind in the kernel. */
    String endSignal();

    /** Returns the word after {@code jdbc:} for the product's own driver. */
    String scheme();

    /** Returns the name of the administrator's account, which is also that of a database that always exists. */
    String administrator();

    /** Returns the statements that create an account with no rights. */
    List<String> createUser(String user);

    /** Returns the statements that create a database, in which its owner may do everything. */
    List<String> createDatabase(String name, String owner);
}
