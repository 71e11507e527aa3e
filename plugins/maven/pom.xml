<?xml version="1.0" encoding="UTF-8"?>
<!--
  plugins/publish runs this build, and gives it `group`, `revision`, `repository` and `output`.
  The versions below are Debian 12's, so that it needs no other repository there.
-->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>${group}</groupId>
  <artifactId>slotwise-maven-plugin</artifactId>
  <version>${revision}</version>
  <packaging>maven-plugin</packaging>
  <name>slotwise Maven plugin</name>
  <description>Finds and releases JVM local variables that pin large objects</description>

  <prerequisites>
    <maven>3.6.3</maven>
  </prerequisites>

  <properties>
    <maven.compiler.release>8</maven.compiler.release>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <project.build.outputTimestamp>1980-02-01T00:00:00Z</project.build.outputTimestamp>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.apache.maven</groupId>
      <artifactId>maven-core</artifactId>
      <version>3.8.7</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.maven.plugin-tools</groupId>
      <artifactId>maven-plugin-annotations</artifactId>
      <version>3.7.1</version>
      <scope>provided</scope>
    </dependency>
  </dependencies>

  <build>
    <directory>${output}</directory>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <version>3.10.1</version>
        <configuration>
          <compileSourceRoots>
            <root>${project.build.sourceDirectory}</root>
            <root>${project.basedir}/../shared/src/main/java</root>
          </compileSourceRoots>
          <showWarnings>true</showWarnings>
          <proc>none</proc>
          <compilerArgs>
            <!-- `options` is only the warning of newer JDKs that release 8 is old. -->
            <arg>-Xlint:all,-options</arg>
            <arg>-Werror</arg>
          </compilerArgs>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-plugin-plugin</artifactId>
        <version>3.7.1</version>
      </plugin>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <version>3.3.0</version>
        <configuration>
          <archive>
            <addMavenDescriptor>false</addMavenDescriptor>
          </archive>
        </configuration>
      </plugin>
      <!-- deploy-file writes a POM of its own, since this one's coordinates are not constants. -->
      <plugin>
        <artifactId>maven-deploy-plugin</artifactId>
        <version>3.0.0</version>
        <configuration>
          <file>${project.build.directory}/${project.build.finalName}.jar</file>
          <url>file://${repository}</url>
          <groupId>${project.groupId}</groupId>
          <artifactId>${project.artifactId}</artifactId>
          <version>${project.version}</version>
          <packaging>${project.packaging}</packaging>
          <description>${project.description}</description>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
