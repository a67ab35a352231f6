<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.jbtl</groupId>
    <artifactId>jbtl-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>jbtl-raw-memory</artifactId>
  <description>Memory access that is quick before the JIT has run, for jbtl's own modules</description>

  <properties>
    <!-- javac refuses to export a package of the JDK together with its release option. -->
    <maven.compiler.release/>
    <maven.compiler.source>25</maven.compiler.source>
    <maven.compiler.target>25</maven.compiler.target>
    <maven.compiler.createMissingPackageInfoClass>false</maven.compiler.createMissingPackageInfoClass>
    <unsafe.export>--add-exports=java.base/jdk.internal.misc=io.jbtl.memory</unsafe.export>
  </properties>

  <build>
    <pluginManagement>
      <plugins>
        <plugin>
          <artifactId>maven-javadoc-plugin</artifactId>
          <configuration>
            <!-- The plugin needs a release, and then cannot see Unsafe, which only private members name. -->
            <release>25</release>
            <additionalOptions>--ignore-source-errors</additionalOptions>
          </configuration>
        </plugin>
      </plugins>
    </pluginManagement>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <executions>
          <execution>
            <id>default-compile</id>
            <configuration>
              <compilerArgs combine.children="append">
                <arg>${unsafe.export}</arg>
                <arg>-Xlint:-options</arg>
              </compilerArgs>
            </configuration>
          </execution>
          <execution>
            <id>default-testCompile</id>
            <configuration>
              <release>25</release>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
