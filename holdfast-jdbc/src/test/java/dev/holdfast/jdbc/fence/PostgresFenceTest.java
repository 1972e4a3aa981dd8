package dev.holdfast.jdbc.fence;

import dev.holdfast.testkit.sql.SqlProduct;

class PostgresFenceTest extends FenceCases {
    PostgresFenceTest() {
        super(SqlProduct.POSTGRESQL.newDatabase());
    }
}
