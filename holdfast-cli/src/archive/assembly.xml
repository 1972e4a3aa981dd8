<?xml version="1.0" encoding="UTF-8"?>
<!-- What is unpacked on a server: the launcher, the jar, and the licences of all that is in the jar. -->
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
          xsi:schemaLocation="http://maven.apache.org/ASSEMBLY/2.2.0 https://maven.apache.org/xsd/assembly-2.2.0.xsd">
  <id>bin</id>
  <formats>
    <format>tar.gz</format>
  </formats>

  <files>
    <file>
      <source>holdfast</source>
      <fileMode>0755</fileMode>
    </file>
    <file>
      <source>${project.build.directory}/holdfast.jar</source>
      <fileMode>0644</fileMode>
    </file>
    <file>
      <source>../LICENSE</source>
      <fileMode>0644</fileMode>
    </file>
  </files>

  <fileSets>
    <!-- The list of libraries, and the texts that their jars lack. -->
    <fileSet>
      <directory>src/archive/licenses</directory>
      <outputDirectory>licenses</outputDirectory>
      <filtered>true</filtered>
      <fileMode>0644</fileMode>
      <directoryMode>0755</directoryMode>
    </fileSet>
  </fileSets>

  <dependencySets>
    <dependencySet>
      <useProjectArtifact>false</useProjectArtifact>
      <excludes>
        <exclude>dev.holdfast:*</exclude>
      </excludes>
      <outputDirectory>licenses/${artifact.artifactId}</outputDirectory>
      <fileMode>0644</fileMode>
      <directoryMode>0755</directoryMode>
      <unpack>true</unpack>
      <unpackOptions>
        <includes>
          <include>META-INF/**/LICENSE*</include>
          <include>META-INF/**/NOTICE*</include>
        </includes>
      </unpackOptions>
    </dependencySet>
  </dependencySets>
</assembly>
