<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.jbtl</groupId>
    <artifactId>jbtl-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>jbtl-examples</artifactId>
  <description>Compiles, lints and tests the programs that run from source: the examples, and the scripts' own</description>

  <properties>
    <!-- A program that runs from its source file needs no package. -->
    <errorprone.module>-Xep:DefaultPackage:OFF</errorprone.module>
    <mpj.jar>/usr/share/java/mpj.jar</mpj.jar>
    <uncompiled>MpjPi.java</uncompiled>
    <maven.install.skip>true</maven.install.skip>
    <maven.deploy.skip>true</maven.deploy.skip>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.jbtl</groupId>
      <artifactId>jbtl-btl-uct</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.jbtl</groupId>
      <artifactId>jbtl-mpi-core</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.jbtl</groupId>
      <artifactId>jbtl-tck</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.jbtl</groupId>
      <artifactId>jbtl-containers</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.openucx</groupId>
      <artifactId>jucx</artifactId>
      <version>1.18.0</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <executions>
          <execution>
            <id>default-testCompile</id>
            <configuration>
              <compileSourceRoots>
                <root>${project.basedir}</root>
                <root>${project.basedir}/../scripts/comparison</root>
                <root>${project.basedir}/../scripts/lib</root>
                <root>${project.basedir}/../scripts/peers</root>
              </compileSourceRoots>
              <testIncludes>
                <include>*.java</include>
              </testIncludes>
              <testExcludes>
                <exclude>${uncompiled}</exclude>
              </testExcludes>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <skipIfEmpty>true</skipIfEmpty>
        </configuration>
      </plugin>
      <plugin>
        <groupId>com.diffplug.spotless</groupId>
        <artifactId>spotless-maven-plugin</artifactId>
        <configuration>
          <java>
            <includes combine.self="override">
              <include>*.java</include>
            </includes>
          </java>
        </configuration>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <id>mpj</id>
      <properties>
        <uncompiled>nothing</uncompiled>
      </properties>
      <dependencies>
        <dependency>
          <groupId>org.mpjexpress</groupId>
          <artifactId>mpj</artifactId>
          <version>0.44</version>
          <scope>system</scope>
          <systemPath>${mpj.jar}</systemPath>
        </dependency>
      </dependencies>
    </profile>
  </profiles>
</project>
