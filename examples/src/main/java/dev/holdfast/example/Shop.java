package dev.holdfast.example;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.scheduling.annotation.EnableScheduling;

/** One instance of the shop. */
@SpringBootApplication
@EnableScheduling
public class Shop {
    Shop() {}

    public static void main(String[] arguments) {
        SpringApplication.run(Shop.class, arguments);
    }
}
