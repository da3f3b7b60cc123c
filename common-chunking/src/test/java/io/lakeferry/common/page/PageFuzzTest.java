package io.lakeferry.common.page;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.github.luben.zstd.Zstd;
import io.lakeferry.common.model.LogPosition;
import io.lakeferry.common.row.BatchObjects;
import io.lakeferry.common.row.CellReader;
import io.lakeferry.common.row.CellWriter;
import io.lakeferry.common.row.ChangeCodec;
import io.lakeferry.common.row.MalformedDataException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.zip.CRC32C;
import org.junit.jupiter.api.Test;

/**
 * The build runs this module's tests in a 96 MB heap, so a decoder that trusts a length fails here.
 */
class PageFuzzTest {
  private static final List<byte[]> PAGES =
      SamplePages.all().stream().map(PageCodec::encode).toList();

  @Test
  void everyTruncationAndEveryFlippedBitIsRefused() {
    for (byte[] page : PAGES) {
      for (int i = 0; i < page.length * 8; i++) {
        byte[] flipped = page.clone();
        flipped[i / 8] ^= (byte) (1 << (i % 8));
        assertThat(isRefused(flipped)).isTrue();
        assertThat(isRefused(Arrays.copyOf(page, i / 8))).isTrue();
      }
    }
  }

  @Test
  void mutatedHeadersWithARightChecksumAreReadOrRefused() {
    Random random = new Random(1);
    long refused =
        IntStream.range(0, 100_000)
            .filter(i -> isRefused(resealed(mutated(PAGES.get(i % PAGES.size()), random))))
            .count();

    assertThat(refused).isBetween(30_000L, 99_000L);
  }

  @Test
  void mutatedChangesAreReadOrRefused() {
    Random random = new Random(2);
    int refused = 0;
    for (int i = 0; i < 20_000; i++) {
      RandomRows rows = new RandomRows(i);
      ChangeCodec codec = new ChangeCodec(rows.schema());
      CellWriter cells = new CellWriter();
      codec.write(rows.change(codec), cells);
      byte[] bytes = mutated(cells.toByteArray(), random);
      refused +=
          isRefused(changePage(Payload.of(codec.schema(), 1, bytes, 0, bytes.length))) ? 1 : 0;
    }

    assertThat(refused).isBetween(5000, 19_900);
  }

  @Test
  void rowsThatExpandPastTheirClaimAreRefused() throws IOException {
    ByteArrayOutputStream bomb = new ByteArrayOutputStream();
    byte[] frame = Zstd.compress(new byte[8 << 20]);
    for (int i = 0; i < 512; i++) {
      bomb.write(frame);
    }
    byte[] page =
        changePage(
            new Payload(
                SamplePages.SCHEMA,
                Payload.Layout.CELLS,
                1,
                Payload.MAX_BYTES,
                0,
                bomb.toByteArray()));

    assertThatThrownBy(() -> readFully(page))
        .isInstanceOf(MalformedDataException.class)
        .hasMessageContaining("decompressed");
    assertThatThrownBy(
            () ->
                new Payload(
                    SamplePages.SCHEMA, Payload.Layout.CELLS, 1, Integer.MAX_VALUE, 0, frame))
        .hasMessageContaining("at most 600000 bytes");
  }

  @Test
  void aRowWithoutEndIsRefusedAtTheLimitWithoutBeingExpanded() {
    Payload piece =
        Payload.of(SamplePages.SCHEMA, 0, new byte[Payload.MAX_BYTES], 0, Payload.MAX_BYTES);
    PayloadJoiner joiner = new PayloadJoiner();

    assertThatThrownBy(() -> IntStream.range(0, 1000).forEach(i -> joiner.add(piece)))
        .isInstanceOf(MalformedDataException.class)
        .hasMessageContaining("a row is larger than");
  }

  @Test
  void aNewerVersionIsRefusedWithTheRemedy() {
    byte[] page = PAGES.get(0).clone();
    page[3] = 6;

    assertThatThrownBy(() -> PageCodec.decode(resealed(page)))
        .hasMessageContainingAll("format version 3", "upgrade the sink");
  }

  private static byte[] changePage(Payload payload) {
    Message changes =
        new Message.Changes(
            new Lineage(1, 1, 1), LogPosition.of(1), new UnitPart(1, 0, true), payload, List.of());
    return PageCodec.encode(new Page("origin", SamplePages.TABLE, 1, changes));
  }

  /** Overwrites a few bytes, or puts in the varint of a huge or negative length. */
  static byte[] mutated(byte[] original, Random random) {
    int at = random.nextInt(original.length);
    CellWriter out = new CellWriter();
    out.writeRaw(original, 0, at);
    if (random.nextBoolean()) {
      out.writeLong(random.nextLong() >> random.nextInt(64));
    } else {
      out.writeRaw(new byte[] {(byte) random.nextInt()}, 0, 1);
    }
    int resume = Math.min(original.length, at + random.nextInt(3));
    out.writeRaw(original, resume, original.length - resume);
    return out.toByteArray();
  }

  private static byte[] resealed(byte[] page) {
    CRC32C crc = new CRC32C();
    crc.update(page, 0, page.length - 4);
    return ByteBuffer.wrap(page).putInt(page.length - 4, (int) crc.getValue()).array();
  }

  /** Any other exception fails the test. */
  private static boolean isRefused(byte[] page) {
    try {
      readFully(page);
      return false;
    } catch (MalformedDataException e) {
      return true;
    }
  }

  private static void readFully(byte[] page) {
    Message message = PageCodec.decode(page).message();
    if (message instanceof Message.Changes changes) {
      Payload payload = changes.payload();
      for (CellReader in : new PayloadJoiner().add(payload).stream().toList()) {
        for (int i = 0; i < payload.count(); i++) {
          assertThat(new ChangeCodec(payload.schema()).read(in)).isNotNull();
        }
      }
    } else if (message instanceof Message.WithRows rows) {
      new PayloadJoiner()
          .addRows(
              rows.payload(),
              elements -> {},
              batch -> {
                for (int i = 0; i < batch.size(); i++) {
                  assertThat(BatchObjects.getRow(batch, i)).isNotNull();
                }
              });
    }
  }
}
