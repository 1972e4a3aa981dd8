package dev.holdfast.spring.test;

import org.springframework.test.context.TestContext;
import org.springframework.test.context.support.AbstractTestExecutionListener;

/** Resets the stores of {@link AutoConfigureHoldfast} after each test. */
final class ResetListener extends AbstractTestExecutionListener {

    /**
     * After a test, the lowest order runs last. This comes after the test's transaction (4000) has ended, which releases
     * its locks, and before a dirty context is closed (3000).
     */
    @Override
    public int getOrder() {
        return 3500;
    }

    @Override
    public void afterTestMethod(TestContext test) {
        if (test.hasApplicationContext()) {
            test.getApplicationContext().getBeanProvider(MemoryClients.class).ifAvailable(MemoryClients::reset);
        }
    }
}
