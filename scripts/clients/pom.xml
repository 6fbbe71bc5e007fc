<?xml version="1.0" encoding="UTF-8"?>
<!-- Names the SDK that Sdk.java calls. Maven only fetches it. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>com.github.cuspsearch</groupId>
  <artifactId>client-test</artifactId>
  <version>0</version>
  <dependencies>
    <dependency>
      <groupId>com.azure</groupId>
      <artifactId>azure-search-documents</artifactId>
      <version>11.8.1</version>
    </dependency>
  </dependencies>
</project>
