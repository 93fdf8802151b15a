package waybill.connect.mailbox;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.util.Optional;
import waybill.base.Json;
import waybill.base.UrlText;
import waybill.connect.graph.GraphClient;

/** Finds a mailbox's folders by their paths, such as {@code INBOX/Leads}. */
record GraphFolders(GraphClient graph) {
  /** The folder's id. With {@code create}, missing folders are made. */
  String idOf(String path, boolean create) throws IOException {
    String id = "";
    for (String name : path.split("/", -1)) {
      String children =
          id.isEmpty() ? "/mailFolders" : "/mailFolders/" + UrlText.encode(id) + "/childFolders";
      // The inbox has another name in each language.
      Optional<JsonNode> found =
          id.isEmpty() && name.equalsIgnoreCase("INBOX")
              ? Optional.of(graph.get("/mailFolders/inbox"))
              : named(children, name);
      if (found.isEmpty() && !create) {
        throw new IOException("the mailbox has no folder " + path);
      }
      id =
          (found.isPresent()
                  ? found.get()
                  : graph.post(
                      children,
                      "application/json",
                      Json.bytes(Json.object().put("displayName", name))))
              .path("id")
              .asText();
    }
    return id;
  }

  private Optional<JsonNode> named(String children, String name) throws IOException {
    for (String link = children + "?$top=200"; !link.isEmpty(); ) {
      JsonNode page = graph.get(link);
      Optional<JsonNode> found =
          page.path("value")
              .valueStream()
              .filter(folder -> folder.path("displayName").asText().equalsIgnoreCase(name))
              .findFirst();
      if (found.isPresent()) {
        return found;
      }
      link = page.path("@odata.nextLink").asText();
    }
    return Optional.empty();
  }
}
