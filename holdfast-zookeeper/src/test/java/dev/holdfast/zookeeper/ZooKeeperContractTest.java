package dev.holdfast.zookeeper;

import dev.holdfast.testkit.contract.StoreContract;
import dev.holdfast.testkit.contract.StoreFixture;

class ZooKeeperContractTest extends StoreContract {

    @Override
    protected StoreFixture store() {
        return ZooKeeperFixture.SHARED;
    }
}
