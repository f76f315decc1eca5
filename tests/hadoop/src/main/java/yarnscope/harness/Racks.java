package yarnscope.harness;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.net.CachedDNSToSwitchMapping;

/** The script's racks. Extends the caching class only so that Hadoop adds no cache of its own. */
public final class Racks extends CachedDNSToSwitchMapping {
  static final Map<String, String> OF_HOST = new HashMap<>();

  public Racks() {
    super(null);
  }

  @Override
  public List<String> resolve(List<String> hosts) {
    return hosts.stream().map(OF_HOST::get).toList();
  }
}
