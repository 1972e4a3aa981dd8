<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.holdfast</groupId>
    <artifactId>holdfast-parent</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>holdfast-bom</artifactId>
  <packaging>pom</packaging>
  <name>Holdfast BOM</name>
  <description>One version for all of Holdfast. It manages no other library.</description>

  <properties>
    <unpublished>false</unpublished>
  </properties>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>dev.holdfast</groupId>
        <artifactId>holdfast-core</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.holdfast</groupId>
        <artifactId>holdfast-redis</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.holdfast</groupId>
        <artifactId>holdfast-zookeeper</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.holdfast</groupId>
        <artifactId>holdfast-jdbc</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.holdfast</groupId>
        <artifactId>holdfast-micrometer</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.holdfast</groupId>
        <artifactId>holdfast-spring-boot-starter</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.holdfast</groupId>
        <artifactId>holdfast-kotlin</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.holdfast</groupId>
        <artifactId>holdfast-store-contract</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.holdfast</groupId>
        <artifactId>holdfast-cli</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.holdfast</groupId>
        <artifactId>holdfast-cli</artifactId>
        <version>${project.version}</version>
        <classifier>all</classifier>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <build>
    <plugins>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>flatten-maven-plugin</artifactId>
        <configuration>
          <pomElements>
            <!-- The list above, without the parent's. -->
            <dependencyManagement>interpolate</dependencyManagement>
          </pomElements>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
