/** Meters and observations of a client. Start at {@link dev.holdfast.micrometer.HoldfastMetrics}. */
@SuppressWarnings({"requires-automatic", "requires-transitive-automatic"}) // Their manifests fix these names.
module dev.holdfast.micrometer {
    requires transitive dev.holdfast;
    requires transitive micrometer.core;
    requires transitive micrometer.observation;
    requires micrometer.commons;
    requires org.slf4j;

    exports dev.holdfast.micrometer;
}
