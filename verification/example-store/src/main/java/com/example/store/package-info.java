/** The smallest store that passes the contract suite. It has no optional capability. */
package com.example.store;
