package io.lakeferry.common.staging;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lakeferry.common.model.Column;
import io.lakeferry.common.model.LakeType;
import io.lakeferry.common.model.LogPosition;
import io.lakeferry.common.model.TableId;
import io.lakeferry.common.model.TableSchema;
import io.lakeferry.common.page.Message;
import io.lakeferry.common.page.ObjectName;
import io.lakeferry.common.page.Page;
import io.lakeferry.common.page.PageCodec;
import io.lakeferry.common.page.Payload;
import io.lakeferry.common.page.StagedReference;
import io.lakeferry.common.page.UnitPart;
import io.lakeferry.common.row.CellReader;
import io.lakeferry.common.row.MalformedDataException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StagedObjectTest {
  private static final String NAME = "001700000000000-00000000-0000-0000-0000-000000000000.lfs";
  private static final TableSchema SCHEMA =
      new TableSchema(List.of(new Column("id", LakeType.LONG, false)), List.of("id"));

  private byte[] page;
  private byte[] object;
  private StagedReference reference;

  @BeforeEach
  void readNewestFixture() throws IOException {
    readFixture(2);
  }

  private void readFixture(int version) throws IOException {
    try (InputStream fixture = getClass().getResourceAsStream("/staged-v" + version + ".base64")) {
      List<String> lines =
          new String(fixture.readAllBytes(), StandardCharsets.US_ASCII).lines().toList();
      page = Base64.getDecoder().decode(lines.get(0));
      object = Base64.getDecoder().decode(lines.get(1));
    }
    reference = ((Message.ChunkRows) PageCodec.decode(page).message()).staged();
  }

  private List<Object> ids(StagedReference claimed) {
    List<Object> ids = new ArrayList<>();
    StagedObject.read(
        claimed,
        object,
        SCHEMA,
        payload -> {
          for (CellReader in = new CellReader(payload.expand()); in.remaining() > 0; ) {
            ids.add(in.readCell(LakeType.LONG));
          }
        });
    return ids;
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void aReferenceAndItsObjectOfEveryVersionStayReadable(int version) throws IOException {
    readFixture(version);
    Payload none = new Payload(SCHEMA, Payload.Layout.CELLS, 0, 0, 0, new byte[0]);
    StagedReference expected =
        new StagedReference(
            new ObjectName("shop.pages/" + NAME), 3, object.length, reference.sha256());
    Message message =
        new Message.ChunkRows(
            3, 1, 2, new UnitPart(4, 5, true), none, 41, LogPosition.of(105), expected);

    assertThat(PageCodec.decode(page))
        .usingRecursiveComparison()
        .isEqualTo(new Page("shop 7", new TableId("s", "t"), 6, message));
    assertThat(reference).isEqualTo(expected);
    assertThat(reference.object().writtenAt()).isEqualTo(1_700_000_000_000L);
    assertThat(StagedObject.matches(reference, object)).isTrue();
    assertThat(ids(reference)).containsExactly(1L, 2L, 3L);
  }

  @Test
  void everyAlteredByteShows() {
    for (int i = 0; i < object.length; i++) {
      byte[] altered = object.clone();
      altered[i] ^= 1;
      assertThat(StagedObject.matches(reference, altered)).isFalse();
    }
  }

  @Test
  void aNewerVersionAndAnotherCountAreRefused() {
    assertThatThrownBy(() -> ids(new StagedReference(reference.object(), 4, object.length, "")))
        .hasMessageContaining("number of rows");
    object[3] = 6;
    assertThatThrownBy(() -> ids(reference)).hasMessageContaining("upgrade the sink");
  }

  @Test
  void aReferenceCannotAskForMuchMemory() {
    assertThatThrownBy(
            () -> new StagedReference(reference.object(), 1, StagedReference.MAX_BYTES + 1, ""))
        .isInstanceOf(MalformedDataException.class);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "../" + NAME,
        "../shop.pages/" + NAME,
        "/shop.pages/" + NAME,
        "shop.pages/../../" + NAME,
        "..\\shop.pages/" + NAME,
        "s3://other/shop.pages/" + NAME,
        "shop.pages/notes.txt",
        "shop.pages/" + NAME + "\n",
        ""
      })
  void aReferenceCanNameOnlyAStagedObject(String path) {
    assertThatThrownBy(() -> new ObjectName(path)).isInstanceOf(MalformedDataException.class);
  }
}
