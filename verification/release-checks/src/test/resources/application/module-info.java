module shop {
    requires dev.holdfast.redis;
    requires dev.holdfast.micrometer;
}
