package yarnscope.harness;

import com.sun.jersey.api.json.JSONJAXBContext;
import java.io.IOException;
import java.io.StringWriter;
import java.lang.reflect.Proxy;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import javax.servlet.http.HttpServletRequest;
import javax.servlet.http.HttpServletResponse;
import javax.xml.bind.JAXBException;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.webapp.JAXBContextResolver;
import org.apache.hadoop.yarn.server.resourcemanager.webapp.RMWebServices;

/** Asks Hadoop's web service, and writes its answers with its own JSON binding. Only HTTP is left out. */
final class WebReplies {
  private final JAXBContextResolver bindings = new JAXBContextResolver();
  private final Map<Class<?>, JSONJAXBContext> defaultBindings = new HashMap<>();

  WebReplies() throws Exception {}

  /** By file name. */
  Map<String, String> of(InProcessRm rm) throws IOException, JAXBException {
    RMWebServices service = new RMWebServices(rm, rm.getConfig());
    Internals.write(service, "response", blank(HttpServletResponse.class));
    HttpServletRequest request = blank(HttpServletRequest.class);
    Map<String, String> replies = new TreeMap<>();
    replies.put("scheduler.json", json(service.getSchedulerInfo()));
    replies.put("nodes.json", json(service.getNodes(null)));
    replies.put("apps.json", json(service.getApps(request, null, Set.of("RUNNING,ACCEPTED"),
        null, null, null, null, null, null, null, null, Set.of(), Set.of(), null, Set.of())));
    if (YarnConfiguration.areNodeLabelsEnabled(rm.getConfig())) {
      replies.put("labels.json", json(service.getRMNodeLabels(request)));
    }
    return replies;
  }

  /** Jersey binds a class that the resolver does not list in its default notation. */
  private String json(Object reply) throws JAXBException {
    Class<?> type = reply.getClass();
    JSONJAXBContext binding = (JSONJAXBContext) bindings.getContext(type);
    if (binding == null && !defaultBindings.containsKey(type)) {
      defaultBindings.put(type, new JSONJAXBContext(type));
    }
    StringWriter text = new StringWriter();
    defaultBindings.getOrDefault(type, binding).createJSONMarshaller().marshallToJSON(reply, text);
    return text.toString();
  }

  /** An anonymous request without headers, or a response that goes nowhere. */
  private static <T> T blank(Class<T> type) {
    return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, (self, method, all) -> null));
  }
}
