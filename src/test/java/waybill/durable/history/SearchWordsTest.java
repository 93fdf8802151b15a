package waybill.durable.history;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashSet;
import java.util.HexFormat;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import waybill.testing.OneDatabase;

@OneDatabase
class SearchWordsTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      MÜLLER                | Zoë Müller, Nordlicht GmbH           | true
      Mu\u0308ller          | Müller                               | true
      ller                  | Müller                               | false
      Muller                | Müller                               | false
      STRASSE               | Straße 7                             | true
      ince                  | İnce                                 | true
      Berg                  | Goldberg                             | false
      Berg                  | Anna Berg-Lind                       | true
      Nordlicht             | Nord\u00ADlicht                      | true
      ann@acme.example      | From: Ann <ANN@acme.example>.        | true
      ann@acme.example      | {'Mail':'ann@acme.example'}          | true
      ann@acme.example      | joann@acme.example                   | false
      ann@acme.example      | jo.ann@acme.example                  | false
      ann@acme.example      | ann@acme.example.org                 | false
      ann@acme.example      | Ann, of bob@acme.example             | false
      ann@acme.example      | ann@acme.example's lead              | true
      ann@acme.example      | 連絡先ann@acme.example               | true
      ann@acme.example      | /users?mail=ann%40acme.example       | true
      ann@acme.example      | {"ann@acme.example": 1}              | true
      Müller Berg           | Hi {"a":"M\\u00fcller\\nBerg       | true
      acme.example          | bob@acme.example                     | true
      Maria Okonkwo         | {"First":"Maria","Last":"Okonkwo"}   | true
      First                 | {"First":"Maria"}                    | false
      Jürgen 4711           | [{"body":"{\\"a\\":\\"J\\\\u00fcrgen\\"}"},4711] | true
      555-0101              | (212) 555 0101                       | true
      田中                  | 田中太郎                             | true
      田中                  | 中田太郎                             | false
      """)
  void aQueryMatchesWholeWords(String query, String text, boolean matches) {
    Set<String> words = new HashSet<>();
    SearchWords.in(text, words::add);
    assertThat(SearchWords.wanted(query)).isNotEmpty();
    assertThat(words.containsAll(SearchWords.wanted(query)))
        .as("%s in %s", SearchWords.wanted(query), words)
        .isEqualTo(matches);
  }

  @Test
  void theFilterHasEveryWordAndFewOthers() {
    Set<String> words = IntStream.range(0, 1000).mapToObj(n -> "word" + n).collect(toSet());
    byte[] bits = WordFilter.of(words);
    Predicate<String> mayHave =
        word -> WordFilter.mayHaveAll(bits, new long[] {WordFilter.hash(word)});
    assertThat(words).allMatch(mayHave);
    assertThat(IntStream.range(1000, 11_000).mapToObj(n -> "word" + n).filter(mayHave).count())
        .isLessThan(200);
  }

  @Test
  void theFiltersBitsAreAStoredFormat() {
    assertThat(HexFormat.of().formatHex(WordFilter.of(Set.of("nordlicht", "müller"))))
        .isEqualTo("2a021000200040008022");
  }
}
