package dev.holdfast;

import java.util.List;

/**
 * Several names under one {@link Lease}: all or nothing, within one wait. Multi-locks cannot deadlock each other,
 * whatever the order of their names. Losing one name loses the lease. {@link Lease#token(String)} gives each name's
 * token; {@link #name()}, {@link Lease#name()} and {@link Lease#token()} are those of the first name.
 */
public interface MultiLock extends Leasable {

    /** Returns the names, sorted and without repeats. */
    List<String> names();
}
