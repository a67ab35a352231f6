<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.jbtl</groupId>
    <artifactId>jbtl-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>jbtl-integration</artifactId>
  <description>Multi-process, container and Soft-RoCE tests</description>

  <properties>
    <!-- These tests start jobs and wait for them. -->
    <jbtl.testJvm>-XX:TieredStopAtLevel=1</jbtl.testJvm>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.jbtl</groupId>
      <artifactId>jbtl-cli</artifactId>
    </dependency>
    <dependency>
      <groupId>io.jbtl</groupId>
      <artifactId>jbtl-mpijava</artifactId>
    </dependency>
    <dependency>
      <groupId>io.jbtl</groupId>
      <artifactId>jbtl-tck</artifactId>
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
              <!-- The tests of mpi/openmpi compile the model too. -->
              <compileSourceRoots>
                <root>${project.basedir}/src/test/java</root>
                <root>${project.basedir}/src/model/java</root>
              </compileSourceRoots>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <!-- Many of these tests wait for a timeout or keep only one core busy, so several classes run at once. -->
          <forkCount>${jbtl.testForks}</forkCount>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
