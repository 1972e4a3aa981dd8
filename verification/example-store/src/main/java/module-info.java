/** An example store. As a module, it can use only the packages that Holdfast exports to everyone. */
module com.example.store {
    requires dev.holdfast;

    provides dev.holdfast.spi.StoreProvider with
            com.example.store.ExampleStoreProvider;
}
