package yarnscope.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.recovery.MemoryRMStateStore;

/** Turns a script's settings into a Hadoop configuration. */
final class Settings {
  /** Whatever the script says: no other threads, no disk and no other services. */
  private static final Map<String, String> PINNED = Map.ofEntries(
      Map.entry("hadoop.security.authentication", "simple"),
      Map.entry("hadoop.security.group.mapping", UserGroups.class.getName()),
      Map.entry("net.topology.node.switch.mapping.impl", Racks.class.getName()),
      Map.entry("yarn.federation.enabled", "false"),
      Map.entry("yarn.node-labels.configuration-type", "centralized"),
      Map.entry("yarn.resourcemanager.configuration.provider-class",
          "org.apache.hadoop.yarn.LocalConfigurationProvider"),
      Map.entry("yarn.resourcemanager.ha.enabled", "false"),
      Map.entry("yarn.resourcemanager.nodes.exclude-path", ""),
      Map.entry("yarn.resourcemanager.nodes.include-path", ""),
      Map.entry("yarn.resourcemanager.recovery.enabled", "false"),
      Map.entry("yarn.scheduler.capacity.schedule-asynchronously.enable", "false"),
      Map.entry("yarn.scheduler.configuration.store.class", "file"),
      Map.entry("yarn.scheduler.fair.continuous-scheduling-enabled", "false"),
      Map.entry("yarn.timeline-service.enabled", "false"),
      Map.entry("yarn.webapp.api-service.enable", "false"));

  private final Configuration defaults = new YarnConfiguration();
  private final Path allocationFile;

  Settings() throws IOException {
    // Parses the default files now, so that copies need not.
    defaults.size();
    allocationFile = Files.createTempFile("fair-scheduler", ".xml");
    allocationFile.toFile().deleteOnExit();
  }

  /** What Hadoop itself reads from the script's XML takes the place of the script's properties. */
  Configuration atStartUp(JsonNode script) throws IOException {
    Configuration conf = apply(script.get("settings"), new YarnConfiguration(defaults));
    Configuration files = new Configuration(false);
    script.path("xml").forEach(text -> files.addResource(new ByteArrayInputStream(text.asText().getBytes(UTF_8))));
    files.forEach(property -> conf.set(property.getKey(), property.getValue()));
    PINNED.forEach(conf::set);
    return conf;
  }

  /** {@code AdminService.loadNewConfiguration} reads the site's files without the defaults. */
  Configuration atRefresh(JsonNode settings) throws IOException {
    return apply(settings, new Configuration(false));
  }

  /** Has Hadoop read every setting from a directory of its own files, now and at each refresh. */
  Configuration fromFiles(Path directory) {
    SiteFiles.directory = directory;
    Configuration conf = new YarnConfiguration(defaults);
    conf.addResource(new org.apache.hadoop.fs.Path(directory.resolve("yarn-site.xml").toUri()));
    PINNED.forEach(conf::set);
    conf.set("yarn.resourcemanager.configuration.provider-class", SiteFiles.class.getName());
    conf.set("yarn.resourcemanager.recovery.enabled", "true");
    conf.set("yarn.resourcemanager.store.class", MemoryRMStateStore.class.getName());
    conf.set("yarn.scheduler.fair.allocation.file", directory.resolve("fair-scheduler.xml").toString());
    return conf;
  }

  private Configuration apply(JsonNode settings, Configuration conf) throws IOException {
    for (JsonNode file : settings.path("files")) {
      conf.addResource(Path.of(file.asText()).toUri().toURL());
    }
    settings.get("properties").fields()
        .forEachRemaining(property -> conf.set(property.getKey(), property.getValue().asText()));
    PINNED.forEach(conf::set);
    if (settings.hasNonNull("allocations")) {
      Files.writeString(allocationFile, settings.get("allocations").asText(), UTF_8);
      conf.set("yarn.scheduler.fair.allocation.file", allocationFile.toString());
    }
    return conf;
  }
}
