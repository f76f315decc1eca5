package yarnscope.harness;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.security.GroupMappingServiceProvider;
import org.apache.hadoop.security.Groups;

/** The groups that came with each user's latest submission. */
public final class UserGroups implements GroupMappingServiceProvider {
  private static final Map<String, List<String>> OF_USER = new HashMap<>();

  static void set(String user, List<String> groups) {
    OF_USER.put(user, groups);
    Groups.getUserToGroupsMappingService().refresh();
  }

  @Override
  public List<String> getGroups(String user) {
    return OF_USER.getOrDefault(user, List.of());
  }

  @Override
  public void cacheGroupsRefresh() {}

  @Override
  public void cacheGroupsAdd(List<String> groups) {}
}
