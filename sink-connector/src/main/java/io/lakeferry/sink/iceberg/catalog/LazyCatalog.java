package io.lakeferry.sink.iceberg.catalog;

import io.lakeferry.common.TableException;
import io.lakeferry.sink.lake.LakeName;
import java.io.Closeable;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.BaseTransaction;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.kafka.common.utils.Utils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import software.amazon.awssdk.services.glue.model.EntityNotFoundException;

/**
 * Loads and creates tables in an Iceberg catalog. It connects when first needed, and again after a
 * failed attempt. Thread-safe.
 */
public final class LazyCatalog implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(LazyCatalog.class);

  private final Supplier<Catalog> opener;
  private @Nullable Catalog catalog;
  private boolean closed;

  public LazyCatalog(Supplier<Catalog> opener) {
    this.opener = opener;
  }

  /** Connects ahead of need. The next call tries again if this fails, and reports why. */
  public void connect() {
    try {
      catalog();
    } catch (RuntimeException e) {
      LOG.debug("Cannot connect to the catalog yet", e);
    }
  }

  /** The table as it is now, with its metadata read anew. */
  public Optional<TableOperations> load(LakeName name) {
    try {
      // A missing table named "files" or "history" can come back as a view of another's metadata.
      return catalog().loadTable(identifier(name)) instanceof BaseTable table
          ? Optional.of(table.operations())
          : Optional.empty();
    } catch (NoSuchTableException | NoSuchNamespaceException e) {
      return Optional.empty();
    }
  }

  /**
   * Brings a loaded table up to date.
   *
   * @return false if the table has to be loaded anew, as when it was dropped
   */
  public boolean refresh(TableOperations table) {
    checkOpen();
    try {
      return table.refresh() != null;
    } catch (NoSuchTableException
        | NotFoundException
        | ValidationException
        | IllegalStateException e) {
      return false;
    }
  }

  /** Removes the entry of a table whose metadata file is gone, so that it can be created again. */
  public void dropIfMetadataIsLost(LakeName name) {
    try {
      Optional<TableOperations> unused = load(name);
    } catch (NotFoundException e) {
      LOG.warn("Dropping lake table {} to build it anew: {}", name, e.getMessage());
      catalog().dropTable(identifier(name), false);
    }
  }

  /** Refuses a name that no table of this catalog can have. */
  public void checkName(LakeName name) {
    Catalog.TableBuilder unused = builder(name, new Schema());
  }

  /**
   * Has the catalog choose a new table's field ids, and unless given its location, without creating
   * it.
   */
  public BaseTransaction stage(
      LakeName name, Schema schema, Map<String, String> properties, @Nullable String location) {
    Catalog.TableBuilder builder = builder(name, schema).withProperties(properties);
    if (location != null) {
      builder = builder.withLocation(location);
    }
    try {
      return (BaseTransaction) builder.createTransaction();
    } catch (NoSuchNamespaceException | EntityNotFoundException e) {
      // Glue and some REST catalogs choose a location only inside a namespace that exists.
      createNamespace(name);
      return (BaseTransaction) builder.createTransaction();
    }
  }

  private Catalog.TableBuilder builder(LakeName name, Schema schema) {
    Catalog open = catalog();
    try {
      return open.buildTable(identifier(name), schema);
    } catch (IllegalArgumentException e) {
      throw new TableException(
          ("The catalog does not accept the name of lake table %s. Glue takes one namespace and a"
                  + " table of a-z, 0-9 and _, and a Hadoop catalog takes folder names without / or"
                  + " :. Give the table another name with table.name.")
              .formatted(name),
          e);
    }
  }

  /** Creates the table's namespace and those above it, where they are missing. */
  public void createNamespace(LakeName name) {
    if (!(catalog() instanceof SupportsNamespaces namespaces)) {
      return;
    }
    for (int depth = 1; depth <= name.namespace().size(); depth++) {
      Namespace namespace = Namespace.of(name.namespace().subList(0, depth).toArray(String[]::new));
      if (!namespaces.namespaceExists(namespace)) {
        try {
          namespaces.createNamespace(namespace);
        } catch (RuntimeException e) {
          // Catalogs differ in what they throw at the loser of a race.
          if (!namespaces.namespaceExists(namespace)) {
            throw e;
          }
        }
      }
    }
  }

  private static TableIdentifier identifier(LakeName name) {
    return TableIdentifier.of(Namespace.of(name.namespace().toArray(String[]::new)), name.table());
  }

  private synchronized void checkOpen() {
    if (closed) {
      throw new IllegalStateException("The catalog has been closed");
    }
  }

  private synchronized Catalog catalog() {
    checkOpen();
    if (catalog == null) {
      catalog = opener.get();
    }
    return catalog;
  }

  @Override
  public synchronized void close() {
    closed = true;
    if (catalog instanceof Closeable open) {
      Utils.closeQuietly(open, "the Iceberg catalog");
    }
    catalog = null;
  }
}
