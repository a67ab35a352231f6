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

  <artifactId>jbtl-mpi-core</artifactId>
  <description>Matching, rendezvous, teams and collectives</description>

  <dependencies>
    <dependency>
      <groupId>io.jbtl</groupId>
      <artifactId>jbtl-spi</artifactId>
    </dependency>
    <dependency>
      <groupId>io.jbtl</groupId>
      <artifactId>jbtl-btl-jvm</artifactId>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>io.jbtl</groupId>
      <artifactId>jbtl-btl-uct</artifactId>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>io.jbtl</groupId>
      <artifactId>jbtl-btl-nio</artifactId>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>io.jbtl</groupId>
      <artifactId>jbtl-bootstrap</artifactId>
    </dependency>
    <dependency>
      <groupId>io.jbtl</groupId>
      <artifactId>jbtl-tck</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.tngtech.archunit</groupId>
      <artifactId>archunit</artifactId>
      <version>1.5.1</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <executions>
          <!-- Some copies take other paths where the JVM exports Unsafe, as it does under jbtl run. -->
          <execution>
            <id>raw-memory</id>
            <goals>
              <goal>test</goal>
            </goals>
            <configuration>
              <includes>
                <include>DatatypeTest</include>
                <include>MatchingModelTest</include>
              </includes>
              <reportNameSuffix>raw</reportNameSuffix>
              <argLine>--add-exports=java.base/jdk.internal.misc=ALL-UNNAMED -XX:+UseSerialGC ${jbtl.testJvm}</argLine>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
