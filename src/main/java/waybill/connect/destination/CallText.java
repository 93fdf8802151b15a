package waybill.connect.destination;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;

/** A recorded call, written as it went over the wire. */
public final class CallText {
  private CallText() {}

  public static String request(JsonNode call) {
    JsonNode request = call.path("request");
    if (request.isMissingNode()) {
      return call.path("destination").asText();
    }
    return request.has("method")
        ? message(request.path("method").asText() + " " + request.path("url").asText(), request)
        : "Mail to %s: %s %s"
            .formatted(
                request.path("to").asText(),
                request.path("subject").asText(),
                request.path("messageId").asText());
  }

  public static String response(JsonNode call) {
    JsonNode response = call.path("response");
    return response.isObject()
        ? message(response.path("status").asText(), response)
        : call.path("error").asText();
  }

  private static String message(String firstLine, JsonNode message) {
    String headers =
        message
            .path("headers")
            .propertyStream()
            .map(header -> header.getKey() + ": " + header.getValue().asText() + "\n")
            .collect(joining());
    return (firstLine
            + "\n"
            + headers
            + "\n"
            + message.path("body").asText()
            + (message.has("cut") ? " [cut]" : ""))
        .strip();
  }
}
