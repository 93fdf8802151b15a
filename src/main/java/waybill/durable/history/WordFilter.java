package waybill.durable.history;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Set;
import java.util.zip.CRC32;

/**
 * A Bloom filter of a block's words. It lets a search pass over about 99 in 100 of the blocks that
 * lack a word. Its bits are stored, so the hash must never change.
 */
final class WordFilter {
  private static final int BITS_A_WORD = 10;
  private static final int PROBES = 5;

  private WordFilter() {}

  static byte[] of(Set<String> words) {
    byte[] bits = new byte[8 + words.size() * BITS_A_WORD / Byte.SIZE];
    for (String word : words) {
      long hash = hash(word);
      for (int probe = 0; probe < PROBES; probe++) {
        int bit = bit(hash, probe, bits);
        bits[bit / Byte.SIZE] |= (byte) (1 << (bit % Byte.SIZE));
      }
    }
    return bits;
  }

  static boolean mayHaveAll(byte[] bits, long[] hashes) {
    for (long hash : hashes) {
      for (int probe = 0; probe < PROBES; probe++) {
        int bit = bit(hash, probe, bits);
        if ((bits[bit / Byte.SIZE] & (1 << (bit % Byte.SIZE))) == 0) {
          return false;
        }
      }
    }
    return true;
  }

  static long hash(String word) {
    CRC32 checksum = new CRC32();
    checksum.update(word.getBytes(UTF_8));
    return checksum.getValue() << Integer.SIZE | Integer.toUnsignedLong(word.hashCode());
  }

  private static int bit(long hash, int probe, byte[] bits) {
    return Math.floorMod(
        (hash >>> Integer.SIZE) + (probe * (long) (int) hash), bits.length * Byte.SIZE);
  }
}
