package dev.holdfast.spi;

import java.util.List;

/**
 * One step of a search for the names that are in use.
 *
 * @param cursor where to go on, or empty at the end
 */
public record Names(List<String> names, String cursor) {}
