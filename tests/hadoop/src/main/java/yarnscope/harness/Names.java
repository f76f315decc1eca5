package yarnscope.harness;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceRequest;

/** Reads a script's numbers as Hadoop's records, and writes those as the facts spell them. */
final class Names {
  static final int PORT = 8041;

  private final List<String> types;
  private final List<String> partitions;
  private final Map<Integer, String> hosts = new HashMap<>();
  private final Map<Integer, ApplicationId> apps = new HashMap<>();

  Names(JsonNode script) {
    types = list(script.get("types"), JsonNode::asText);
    partitions = list(script.get("partitions"), partition -> partition.get("name").asText());
    // An ask may name a node before it registers.
    for (JsonNode step : script.get("steps")) {
      if (step.has("host")) {
        hosts.put(step.get("node").asInt(), step.get("host").asText());
      }
    }
  }

  static <T> List<T> list(JsonNode array, Function<JsonNode, T> read) {
    List<T> items = new ArrayList<>();
    array.forEach(item -> items.add(read.apply(item)));
    return items;
  }

  List<String> partitions() {
    return partitions;
  }

  /** Null where the script names none. */
  String partition(JsonNode index) {
    return index.isInt() ? partitions.get(index.asInt()) : null;
  }

  NodeId node(JsonNode index) {
    return NodeId.newInstance(hosts.getOrDefault(index.asInt(), "unregistered-" + index), PORT);
  }

  String rack(JsonNode index) {
    return "/rack-" + index.asInt();
  }

  String place(JsonNode place) {
    if (place.has("node")) {
      return node(place.get("node")).getHost();
    }
    return place.has("rack") ? rack(place.get("rack")) : ResourceRequest.ANY;
  }

  /** Numbers applications from 1, in order of submission. */
  ApplicationId newApp(JsonNode index) {
    return apps.computeIfAbsent(index.asInt(), unused -> ApplicationId.newInstance(0, apps.size() + 1));
  }

  ApplicationId app(JsonNode index) {
    return apps.getOrDefault(index.asInt(), ApplicationId.newInstance(0, 0));
  }

  int submissions() {
    return apps.size();
  }

  ApplicationAttemptId attempt(JsonNode id) {
    return ApplicationAttemptId.newInstance(app(id.get(0)), id.get(1).asInt());
  }

  ContainerId container(JsonNode id) {
    return ContainerId.newContainerId(attempt(id), id.get(2).asLong());
  }

  Resource resource(JsonNode amounts) {
    Resource resource = Resource.newInstance(amounts.get(0).asLong(), amounts.get(1).asInt());
    for (int type = 2; type < types.size(); type++) {
      resource.setResourceValue(types.get(type), amounts.path(type).asLong());
    }
    return resource;
  }

  String of(Resource resource) {
    StringBuilder text = new StringBuilder().append(resource.getMemorySize());
    text.append('/').append(resource.getVirtualCores());
    for (int type = 2; type < types.size(); type++) {
      text.append('/').append(resource.getResourceValue(types.get(type)));
    }
    return text.toString();
  }

  static String of(ContainerId id) {
    ApplicationAttemptId attempt = id.getApplicationAttemptId();
    return attempt.getApplicationId().getId() + "_" + attempt.getAttemptId() + "_" + id.getContainerId();
  }

  /** For lists whose order within one input is arbitrary in Hadoop. */
  static <T> String set(Collection<T> items, Function<T, String> write) {
    return items.stream().map(write).sorted().collect(Collectors.joining(","));
  }
}
