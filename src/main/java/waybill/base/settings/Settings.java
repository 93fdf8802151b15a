package waybill.base.settings;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Typed settings. A missing or wrong one is noted and reads as a stand-in, so that start-up can go
 * on to find the others and {@link #requireValid} can name them all.
 */
public final class Settings {
  private static final String MISSING = "is missing";
  private static final Pattern DURATION = Pattern.compile("(\\d{1,6}) ?(ms|s|m|h|d)");
  private static final Map<String, ChronoUnit> UNITS =
      Map.of(
          "ms", ChronoUnit.MILLIS,
          "s", ChronoUnit.SECONDS,
          "m", ChronoUnit.MINUTES,
          "h", ChronoUnit.HOURS,
          "d", ChronoUnit.DAYS);

  private final Map<String, String> values;
  private final Map<String, String> defaults;
  private final Map<String, String> read;
  private final Map<String, String> faults;

  /** The names that were read, as the code spells them. */
  private final Set<String> spelled;

  private final String prefix;
  private final Set<String> fromFiles = new HashSet<>();
  private Predicate<String> minded = name -> true;

  /** Takes properties and environment variables alike; of two spellings, the later wins. */
  public Settings(Map<String, String> given) {
    this(
        new HashMap<>(),
        new HashMap<>(),
        new ConcurrentHashMap<>(),
        Collections.synchronizedMap(new TreeMap<>()),
        ConcurrentHashMap.newKeySet(),
        "waybill.");
    given.forEach((name, value) -> values.put(canonical(name), value.strip()));
    values.values().removeIf(String::isEmpty);
    given.keySet().forEach(this::readFromFile);
  }

  /** Gives a secret or a URL the content of the file that its name with {@code -file} points to. */
  private void readFromFile(String written) {
    String name = canonical(written).replaceFirst("\\.file$", "");
    String file = values.get(name + ".file");
    if (file == null
        || name.equals(canonical(written))
        || !(Secrets.isSecretName(name) || name.endsWith("url"))
        || !fromFiles.add(name)) {
      return;
    }
    try {
      String value =
          Files.readString(Path.of(file))
              .replaceFirst("^\uFEFF", "")
              .replaceFirst("\\r?\\n\\z", "");
      if (value.isBlank() || value.lines().count() > 1 || value.endsWith("\n")) {
        faults.put(written, "names " + file + ", which must have exactly one line");
      } else if (values.put(name, value) != null) {
        faults.put(written, "is set, and so is the setting without -file. Keep one of them");
      }
    } catch (IOException | InvalidPathException e) {
      faults.put(
          written,
          "does not name a file that can be read as UTF-8 text ("
              + e.getClass().getSimpleName()
              + ")");
    }
  }

  private Settings(
      Map<String, String> values,
      Map<String, String> defaults,
      Map<String, String> read,
      Map<String, String> faults,
      Set<String> spelled,
      String prefix) {
    this.spelled = spelled;
    this.values = values;
    this.defaults = defaults;
    this.read = read;
    this.faults = faults;
    this.prefix = prefix;
  }

  /** Adds values for names that are not set. They do not count for {@link #anySet}. */
  public void addDefaults(Map<String, String> more) {
    more.forEach((name, value) -> defaults.put(canonical(name), value));
  }

  /** The settings below one name, such as {@code imap}. */
  public Settings group(String name) {
    return new Settings(values, defaults, read, faults, spelled, prefix + name + ".");
  }

  /** The full name of one of this group's settings. */
  public String name(String key) {
    return prefix + key;
  }

  /** Whether any setting of this group exists. */
  public boolean anySet() {
    return values.keySet().stream().anyMatch(name -> name.startsWith(canonical(prefix)));
  }

  /** The names of the groups inside this one that have any of the keys. */
  public Set<String> members(String... keys) {
    Pattern member =
        Pattern.compile(
            Pattern.quote(canonical(prefix)) + "(.+)\\.(" + String.join("|", keys) + ")");
    return values.keySet().stream()
        .map(member::matcher)
        .filter(Matcher::matches)
        .map(match -> match.group(1).replace('.', '-'))
        .collect(Collectors.toCollection(TreeSet::new));
  }

  public Optional<String> optional(String key) {
    String name = canonical(name(key));
    read.putIfAbsent(name, "");
    spelled.add(name(key));
    return Optional.ofNullable(values.getOrDefault(name, defaults.get(name)));
  }

  public String required(String key) {
    return required(key, "", text -> text, "");
  }

  /** A setting that must exist. The parser refuses a value by throwing. */
  public <T> T required(String key, String expected, Function<String, T> parser, T standIn) {
    if (optional(key).isEmpty()) {
      fault(key, MISSING);
    }
    return parsed(key, expected, parser).orElse(standIn);
  }

  /** A setting that may be absent. The parser refuses a value by throwing. */
  public <T> Optional<T> parsed(String key, String expected, Function<String, T> parser) {
    Optional<String> text = optional(key);
    try {
      return text.map(parser);
    } catch (IllegalArgumentException | DateTimeException e) {
      boolean shown = !Secrets.isSecretName(key) && !key.endsWith("url");
      fault(key, "must be " + expected + (shown ? ", not '" + text.orElse("") + "'" : ""));
      return Optional.empty();
    }
  }

  public int number(String key, int fallback, int least, int most) {
    read.put(canonical(name(key)), String.valueOf(fallback));
    return parsed(
            key,
            "a whole number from " + least + " to " + most,
            text -> {
              int number = Integer.parseInt(text);
              return check(number >= least && number <= most, number);
            })
        .orElse(fallback);
  }

  public boolean flag(String key) {
    return choice(key, "false", "true").equals("true");
  }

  /** One of the options, of which the first is the default. */
  public String choice(String key, String... options) {
    read.put(canonical(name(key)), options[0]);
    return parsed(
            key,
            "one of " + String.join(", ", options),
            text -> {
              String lower = text.toLowerCase(Locale.ROOT);
              return check(List.of(options).contains(lower), lower);
            })
        .orElse(options[0]);
  }

  public Duration duration(String key, Duration fallback) {
    read.put(canonical(name(key)), fallback.isZero() ? "" : fallback.toString());
    return parsed(key, "a time with a unit, such as 30s, 10m, 2h or 5d", Settings::durationOf)
        .orElse(fallback);
  }

  /** Values separated by commas or semicolons. */
  public static List<String> listOf(String text) {
    return Stream.of(text.split("[,;]")).map(String::strip).filter(s -> !s.isEmpty()).toList();
  }

  public static Duration durationOf(String text) {
    Matcher parts = DURATION.matcher(text.strip().toLowerCase(Locale.ROOT));
    if (!parts.matches() || Long.parseLong(parts.group(1)) == 0) {
      throw new IllegalArgumentException(
          "'" + text + "' is not a time with a unit, such as 30s, 10m, 2h or 5d");
    }
    return Duration.of(Long.parseLong(parts.group(1)), requireNonNull(UNITS.get(parts.group(2))));
  }

  /** For parsers: gives the value if it is acceptable. */
  public static <T> T check(boolean acceptable, T value) {
    if (!acceptable) {
      throw new IllegalArgumentException();
    }
    return value;
  }

  /** Each name that was read, with its default where that is a number, choice or time. */
  Map<String, String> read() {
    return Map.copyOf(read);
  }

  /** Notes what is wrong with a setting, in words that follow its name. */
  public void fault(String key, String complaint) {
    faults.putIfAbsent(name(key), complaint);
  }

  /** Notes the names that nothing has read: in a file, that is a typing mistake. */
  public void faultUnread(Collection<String> names) {
    names.stream()
        .filter(name -> values.containsKey(canonical(name)) && !isRead(canonical(name)))
        .forEach(
            name ->
                faults.putIfAbsent(
                    name,
                    "is not a setting, or nothing uses it." + LikelyWord.question(name, spelled)));
  }

  private boolean isRead(String name) {
    String secret = name.replaceFirst("\\.file$", "");
    return read.containsKey(name) || (fromFiles.contains(secret) && read.containsKey(secret));
  }

  /** From now on, only faults of the settings that pass the test stop start-up. */
  public void mindOnly(Predicate<String> names) {
    minded = names;
  }

  /** Whether the setting with this full name has been given, and does not only have a default. */
  public boolean isGiven(String name) {
    return values.containsKey(canonical(name));
  }

  public void requireValid() {
    faults.keySet().removeIf(minded.negate());
    if (!faults.isEmpty()) {
      throw new Misconfigured(
          faults.entrySet().stream()
              .map(fault -> "  " + fault.getKey() + " " + fault.getValue())
              .collect(
                  joining(
                      "\n",
                      "Waybill cannot start with these settings:\n",
                      faults.containsValue(MISSING)
                          ? "\nAdd what is missing to application.properties, or to the environment (waybill.imap.host is WAYBILL_IMAP_HOST)."
                          : "")));
    }
  }

  /** A new set of secrets, holding the value of every setting that is named like one. */
  public Secrets secrets() {
    Secrets secrets = new Secrets();
    values.forEach(
        (name, value) -> {
          if (Secrets.isSecretName(name)) {
            secrets.addUnsent(value);
          }
        });
    return secrets;
  }

  static String canonical(String name) {
    return name.strip().toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]", ".");
  }
}
