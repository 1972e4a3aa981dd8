package com.example.store;

import dev.holdfast.contract.StoreContract;
import dev.holdfast.contract.support.StoreFixture;

class ExampleStoreContractTest extends StoreContract {
    @Override
    protected StoreFixture store() {
        return new ExampleFixture(ExampleStoreProvider.SERVER);
    }
}
