package yarnscope.harness;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.conf.ConfigurationProvider;

/** Hadoop's configuration directory. A real ResourceManager has it on its class path. */
public final class SiteFiles extends ConfigurationProvider {
  static Path directory;

  @Override
  public InputStream getConfigurationInputStream(Configuration bootstrap, String name) throws IOException {
    Path file = directory.resolve(name);
    return Files.exists(file) ? new ByteArrayInputStream(Files.readAllBytes(file)) : null;
  }

  @Override
  public void initInternal(Configuration bootstrap) {}

  @Override
  public void closeInternal() {}
}
