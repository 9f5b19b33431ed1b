<!-- The project that the live tests copy and run. Building it fetches all that they need of Maven. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>shop</groupId>
  <artifactId>pinned</artifactId>
  <version>1</version>
  <packaging>pom</packaging>
  <modules><module>jupiter</module><module>junit4</module></modules>

  <properties>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <maven.compiler.source>17</maven.compiler.source>
    <maven.compiler.target>17</maven.compiler.target>
    <argLine>-XX:TieredStopAtLevel=1 -XX:+UseSerialGC</argLine>
    <surefire.version>3.6.1</surefire.version>
    <jupiter.version>5.14.5</jupiter.version>
  </properties>

  <dependencyManagement>
    <dependencies>
      <dependency><groupId>org.junit.jupiter</groupId><artifactId>junit-jupiter</artifactId><version>${jupiter.version}</version><scope>test</scope></dependency>
      <dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.13.2</version><scope>test</scope></dependency>
    </dependencies>
  </dependencyManagement>

  <build>
    <pluginManagement>
      <plugins>
        <plugin><artifactId>maven-clean-plugin</artifactId><version>3.5.0</version></plugin>
        <plugin><artifactId>maven-resources-plugin</artifactId><version>3.3.1</version></plugin>
        <plugin><artifactId>maven-compiler-plugin</artifactId><version>3.13.0</version></plugin>
        <plugin><artifactId>maven-jar-plugin</artifactId><version>3.4.2</version></plugin>
        <plugin><artifactId>maven-surefire-plugin</artifactId><version>${surefire.version}</version></plugin>
        <plugin><artifactId>maven-failsafe-plugin</artifactId><version>${surefire.version}</version></plugin>
        <plugin><artifactId>maven-install-plugin</artifactId><version>3.1.4</version></plugin>
        <plugin><artifactId>maven-deploy-plugin</artifactId><version>3.1.4</version></plugin>
        <plugin><groupId>edu.illinois</groupId><artifactId>nondex-maven-plugin</artifactId><version>2.2.1</version></plugin>
      </plugins>
    </pluginManagement>
  </build>

  <profiles>
    <profile>
      <id>older</id>
      <properties><surefire.version>2.22.2</surefire.version><jupiter.version>5.9.2</jupiter.version></properties>
    </profile>
  </profiles>
</project>
