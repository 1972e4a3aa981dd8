package dev.holdfast.jdbc.fence;

import dev.holdfast.testkit.sql.SqlProduct;

class MariadbDriverFenceTest extends FenceCases {
    MariadbDriverFenceTest() {
        super(SqlProduct.MYSQL.newDatabase().withDriver("mariadb"));
    }
}
