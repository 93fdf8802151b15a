package waybill.app;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.camel.CamelContext;
import org.apache.camel.spi.Resource;
import org.apache.camel.support.ResourceHelper;
import waybill.base.BodyText;
import waybill.base.settings.Misconfigured;
import waybill.base.settings.SettingsFile;
import waybill.data.text.MailTemplate;
import waybill.operate.api.Feature;
import waybill.operate.api.Features;

/**
 * Where the routes are.
 *
 * @param location such as {@code file:routes} or {@code classpath:routes}
 */
public record RouteFolder(String location) {
  /**
   * Listed, because a native binary cannot list a folder of its own. A test compares it with the
   * files.
   */
  private static final List<String> OWN =
      List.of(
          "alert.camel.xml",
          "approval-mails.camel.yaml",
          "callback.camel.yaml",
          "defaults.properties",
          "lead-batch.camel.yaml",
          "lead-form.camel.yaml",
          "lead-poll.camel.yaml",
          "lead-reply.camel.yaml",
          "lead-sheet.camel.yaml",
          "lead-webhook.camel.yaml",
          "lead.camel.yaml",
          "onboarding-graph.camel.yaml",
          "onboarding-mailchimp.camel.yaml",
          "onboarding-stripe.camel.yaml",
          "onboarding.camel.yaml",
          "provision.camel.yaml",
          "redelivery.camel.yaml",
          "lead.test.yaml",
          "lead-batch.test.yaml",
          "lead-poll.test.yaml",
          "lead-reply.test.yaml",
          "lead-webhook.test.yaml",
          "onboarding.test.yaml",
          "provision.test.yaml",
          "mails/approval.txt",
          "mails/approval-code.txt",
          "mails/approval-hand-over.txt",
          "mails/lead-held.txt",
          "mails/lead-mended.txt",
          "mails/lead-recorded.txt",
          "mails/lead-sheet.txt",
          "waybill.schema.json");

  /** The names of the built-in files, with those of the features. */
  public static List<String> builtIn() {
    return Stream.concat(OWN.stream(), Features.load().gather(Feature::routeFiles).stream())
        .sorted()
        .toList();
  }

  /** A {@code routes} folder in the working directory, or else the built-in routes. */
  static RouteFolder inUse() {
    return new RouteFolder(
        Files.isDirectory(Path.of("routes")) ? "file:routes" : "classpath:routes");
  }

  /** Camel's pattern for the route files. */
  public String pattern() {
    if (location.startsWith("classpath:")) {
      return builtIn().stream()
          .filter(name -> name.contains(".camel."))
          .map(name -> location + "/" + name)
          .collect(joining(","));
    }
    return Stream.of("yaml", "yml", "xml")
        .map(type -> location + "/**/*." + type)
        .collect(joining(","));
  }

  /**
   * The mail template in that file of the folder, or else the built-in one. Throws {@link
   * IllegalArgumentException} if there is none, or it has a mistake.
   */
  MailTemplate template(CamelContext context, String file) {
    Resource found =
        Stream.of(location, "classpath:routes")
            .filter(
                any -> file.matches("[\\p{L}\\p{N}_][\\p{L}\\p{N}_ ./-]*") && !file.contains(".."))
            .map(folder -> ResourceHelper.resolveResource(context, folder + "/" + file))
            .filter(Resource::exists)
            .findFirst()
            .orElseThrow(
                () -> new IllegalArgumentException("the routes folder has no template " + file));
    try (InputStream in = found.getInputStream()) {
      return new MailTemplate(file, BodyText.decode(in.readAllBytes(), null));
    } catch (IOException | IllegalArgumentException e) {
      throw new IllegalArgumentException(
          "the template " + file + " cannot be used: " + e.getMessage());
    }
  }

  /** The entries of the folder's {@code defaults.properties}. */
  Map<String, String> defaults(CamelContext context) {
    // Where a service looks for its key, and what a shipped setting may be, holds for any folder.
    Map<String, String> defaults = new LinkedHashMap<>(defaults(context, "classpath:routes"));
    defaults
        .keySet()
        .removeIf(
            name -> !name.endsWith(".idempotency-field") && !name.startsWith(SettingTypes.PREFIX));
    defaults.putAll(defaults(context, location));
    return defaults;
  }

  private static Map<String, String> defaults(CamelContext context, String location) {
    Resource file = ResourceHelper.resolveResource(context, location + "/defaults.properties");
    if (!file.exists()) {
      return Map.of();
    }
    try (InputStream in = file.getInputStream()) {
      return SettingsFile.parse(file.getLocation(), in.readAllBytes());
    } catch (IOException e) {
      throw new Misconfigured(file.getLocation() + " cannot be read: " + e);
    }
  }

  @Override
  public String toString() {
    return location.startsWith("file:")
        ? "the routes in " + Path.of(location.substring(5)).toAbsolutePath()
        : "the built-in routes";
  }
}
