package dev.holdfast.jdbc.fence;

import dev.holdfast.testkit.sql.SqlProduct;

class MysqlDriverFenceTest extends FenceCases {
    MysqlDriverFenceTest() {
        super(SqlProduct.MYSQL.newDatabase().withDriver("mysql"));
    }
}
