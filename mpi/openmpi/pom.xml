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

  <artifactId>jbtl-openmpi</artifactId>
  <description>Open MPI's Java API, package mpi, on the MPI core</description>

  <properties>
    <!-- These tests only start jobs and wait for them. -->
    <jbtl.testJvm>-XX:TieredStopAtLevel=1</jbtl.testJvm>
    <!-- The example has no package. -->
    <errorprone.module>-Xep:DefaultPackage:OFF</errorprone.module>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.jbtl</groupId>
      <artifactId>jbtl-mpi-core</artifactId>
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
              <!-- The module examples has MPJ Express's package mpi, so these are compiled and linted here. -->
              <compileSourceRoots>
                <root>${project.basedir}/src/test/java</root>
                <root>${project.basedir}/../../examples</root>
                <root>${project.basedir}/../../tools/bench/src/peers</root>
                <!-- The random programs that both skins run. -->
                <root>${project.basedir}/../../integration/src/model/java</root>
              </compileSourceRoots>
              <testIncludes>
                <include>io/**/*.java</include>
                <include>OpenMpi*.java</include>
              </testIncludes>
              <useModulePath>false</useModulePath>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <!-- The artifact with the classifier java8, against which any javac can compile. -->
    <profile>
      <id>package</id>
      <build>
        <plugins>
          <plugin>
            <groupId>org.codehaus.mojo</groupId>
            <artifactId>exec-maven-plugin</artifactId>
          </plugin>
          <plugin>
            <artifactId>maven-jar-plugin</artifactId>
            <executions>
              <execution>
                <id>java8</id>
                <goals>
                  <goal>jar</goal>
                </goals>
                <configuration>
                  <classifier>java8</classifier>
                  <classesDirectory>${project.build.directory}/java8</classesDirectory>
                  <outputDirectory>${project.build.directory}/attached</outputDirectory>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
