<!-- What the live tests of Gradle need, which read .tools/m2 as a Maven repository.
     scripts/tools compiles it within a copy of tools/maven, which fetches it all. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent><groupId>shop</groupId><artifactId>pinned</artifactId><version>1</version></parent>
  <artifactId>gradle</artifactId>
  <dependencies>
    <dependency><groupId>org.junit.jupiter</groupId><artifactId>junit-jupiter</artifactId></dependency>
    <dependency><groupId>org.junit.platform</groupId><artifactId>junit-platform-launcher</artifactId><version>1.14.5</version></dependency>
    <dependency><groupId>junit</groupId><artifactId>junit</artifactId></dependency>
    <dependency><groupId>org.testng</groupId><artifactId>testng</artifactId><version>7.10.2</version></dependency>
    <dependency><groupId>org.gradle</groupId><artifactId>test-retry-gradle-plugin</artifactId><version>1.6.2</version></dependency>
  </dependencies>
</project>
