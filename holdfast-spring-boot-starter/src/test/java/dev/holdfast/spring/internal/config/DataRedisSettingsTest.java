package dev.holdfast.spring.internal.config;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.support.DefaultListableBeanFactory;
import org.springframework.boot.test.util.TestPropertyValues;
import org.springframework.mock.env.MockEnvironment;

class DataRedisSettingsTest {

    @Test
    void writesDefaultsAndIpv6AddressesAsAUri() {
        assertThat(uriOf()).isEqualTo("redis://localhost:6379/0");
        assertThat(uriOf("spring.data.redis.host=::1")).isEqualTo("redis://[::1]:6379/0");
        assertThat(uriOf("spring.data.redis.cluster.nodes=::1:1,[::2]:2")).isEqualTo("redis-cluster://[::1]:1,[::2]:2");
    }

    private static String uriOf(String... properties) {
        MockEnvironment environment = new MockEnvironment();
        TestPropertyValues.of(properties).applyTo(environment);
        return DataRedisSettings.of(environment, DataRedisSettings.PREFIX)
                .target(new DefaultListableBeanFactory())
                .uri();
    }
}
