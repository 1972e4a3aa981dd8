package dev.holdfast;

import java.util.List;

/**
 * Several names under one {@link Lease}: all or nothing, within one wait. The names are taken in sorted order, so
 * multi-locks cannot deadlock each other. Each is the ordinary lock of that name, and is held while later ones are
 * waited for; if one is lost meanwhile, the call lets go of all and starts again. A {@link LockTimeoutException} names
 * the one that was busy.
 *
 * <p>Losing one name loses the lease: its listeners are told once, of that name, and then the others are released. A
 * fixed lease and a maximum hold time count from when all names are held. {@link Lease#token(String)} gives each name's
 * token; {@link #name()}, {@link Lease#name()}, {@link Lease#id()} and {@link Lease#token()} are those of the first.
 */
public interface MultiLock extends Leasable {

    /** Returns the names, sorted and without repeats. */
    List<String> names();
}
