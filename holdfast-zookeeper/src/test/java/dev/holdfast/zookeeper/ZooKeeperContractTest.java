package dev.holdfast.zookeeper;

import dev.holdfast.contract.StoreContract;
import dev.holdfast.contract.support.StoreFixture;

class ZooKeeperContractTest extends StoreContract {

    @Override
    protected StoreFixture store() {
        return ZooKeeperFixture.SHARED;
    }
}
