<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.jbtl</groupId>
    <artifactId>jbtl-parent</artifactId>
    <version>0.1.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>jbtl-junit</artifactId>
  <description>Runs a JUnit test on many ranks: threads, processes or containers</description>

  <properties>
    <jbtl.testJvm>-XX:TieredStopAtLevel=1</jbtl.testJvm>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.jbtl</groupId>
      <artifactId>jbtl-mpi-core</artifactId>
    </dependency>
    <dependency>
      <groupId>io.jbtl</groupId>
      <artifactId>jbtl-containers</artifactId>
    </dependency>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter</artifactId>
      <scope>compile</scope>
    </dependency>
    <dependency>
      <groupId>org.junit.platform</groupId>
      <artifactId>junit-platform-testkit</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.jbtl</groupId>
      <artifactId>jbtl-openmpi</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <!-- It uses the container fixture, which is no module. -->
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <archive>
            <manifestEntries>
              <Automatic-Module-Name>io.jbtl.junit</Automatic-Module-Name>
            </manifestEntries>
          </archive>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
