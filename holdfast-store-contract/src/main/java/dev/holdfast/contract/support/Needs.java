package dev.holdfast.contract.support;

import dev.holdfast.spi.Store;
import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** Skips a test, or every test of a class, if one of these is among {@link StoreFixture#missingCapabilities()}. */
@Inherited
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.TYPE})
public @interface Needs {
    /** Returns the optional interfaces that the store must implement. */
    Class<? extends Store>[] value();
}
