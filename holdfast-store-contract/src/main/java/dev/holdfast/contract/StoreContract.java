package dev.holdfast.contract;

import dev.holdfast.contract.admin.AdminContract;
import dev.holdfast.contract.admin.DeadlockContract;
import dev.holdfast.contract.admin.HistoryContract;
import dev.holdfast.contract.admin.HolderContract;
import dev.holdfast.contract.admin.OwnerIdContract;
import dev.holdfast.contract.leases.AfterLossContract;
import dev.holdfast.contract.leases.CloseContract;
import dev.holdfast.contract.leases.ExtendContract;
import dev.holdfast.contract.leases.LossReasonContract;
import dev.holdfast.contract.leases.RenewalContract;
import dev.holdfast.contract.leases.TokenContract;
import dev.holdfast.contract.locks.AsyncContract;
import dev.holdfast.contract.locks.CallbackContract;
import dev.holdfast.contract.locks.ExclusionContract;
import dev.holdfast.contract.locks.FairContract;
import dev.holdfast.contract.locks.InterruptContract;
import dev.holdfast.contract.locks.LeasableContract;
import dev.holdfast.contract.locks.LockContract;
import dev.holdfast.contract.locks.MultiLockContract;
import dev.holdfast.contract.locks.MutexContract;
import dev.holdfast.contract.locks.NameContract;
import dev.holdfast.contract.locks.ReadWriteContract;
import dev.holdfast.contract.locks.SemaphoreContract;
import dev.holdfast.contract.locks.WaitingContract;
import dev.holdfast.contract.recipes.CloseAfterContract;
import dev.holdfast.contract.recipes.ElectionContract;
import dev.holdfast.contract.recipes.JobContract;
import dev.holdfast.contract.recipes.JobRecordContract;
import dev.holdfast.contract.recipes.OnceContract;
import dev.holdfast.contract.recipes.PartitionContract;
import dev.holdfast.contract.support.StoreFixture;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.extension.ExecutionCondition;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.extension.support.TypeBasedParameterResolver;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/**
 * The behaviour that all stores share. Extend it in a test class, and return your store's {@link StoreFixture}. Every
 * test ends with a check that it left nothing behind, so nothing else may use the store or run in this JVM meanwhile.
 *
 * <p>It is incubating: any release may change it or add tests.
 */
@Execution(ExecutionMode.SAME_THREAD)
@TestInstance(TestInstance.Lifecycle.PER_METHOD)
public abstract class StoreContract {

    @RegisterExtension
    final ParameterResolver fixture = new TypeBasedParameterResolver<StoreFixture>() {
        @Override
        public StoreFixture resolveParameter(ParameterContext parameter, ExtensionContext context) {
            return store();
        }
    };

    @RegisterExtension
    final ExecutionCondition capabilities = new CapabilityCondition(this::store);

    /** Returns the store under test. Start its server in a {@code @BeforeAll} method: one serves all the tests. */
    protected abstract StoreFixture store();

    @Nested
    class Operations extends OperationContract {}

    @Nested
    class Locks extends LockContract {}

    @Nested
    class Mutexes extends MutexContract {}

    @Nested
    class Async extends AsyncContract {}

    @Nested
    class CallbackForms extends CallbackContract {}

    @Nested
    class OwnerIds extends OwnerIdContract {}

    @Nested
    class Holders extends HolderContract {}

    @Nested
    class Tokens extends TokenContract {}

    @Nested
    class Renewal extends RenewalContract {}

    @Nested
    class LossReasons extends LossReasonContract {}

    @Nested
    class AfterLoss extends AfterLossContract {}

    @Nested
    class Extension extends ExtendContract {}

    @Nested
    class Interrupts extends InterruptContract {}

    @Nested
    class Waiting extends WaitingContract {}

    @Nested
    class Exclusion extends ExclusionContract {}

    @Nested
    class Administration extends AdminContract {}

    @Nested
    class Histories extends HistoryContract {}

    @Nested
    class Deadlocks extends DeadlockContract {}

    @Nested
    class Names extends NameContract {}

    @Nested
    class EveryKind extends LeasableContract {}

    @Nested
    class FairLocks extends FairContract {}

    @Nested
    class ReadWriteLocks extends ReadWriteContract {}

    @Nested
    class Semaphores extends SemaphoreContract {}

    @Nested
    class MultiLocks extends MultiLockContract {}

    @Nested
    class Elections extends ElectionContract {}

    @Nested
    class PartitionGroups extends PartitionContract {}

    @Nested
    class Jobs extends JobContract {}

    @Nested
    class JobRecords extends JobRecordContract {}

    @Nested
    class Duplicates extends OnceContract {}

    @Nested
    class DelayedReleases extends CloseAfterContract {}

    @Nested
    class Closing extends CloseContract {}
}
