package io.lakeferry.sink.iceberg.parquet;

import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.PositionOutputStream;
import org.apache.iceberg.io.SeekableInputStream;
import org.apache.parquet.conf.HadoopParquetConfiguration;
import org.apache.parquet.conf.ParquetConfiguration;
import org.apache.parquet.io.DelegatingPositionOutputStream;
import org.apache.parquet.io.DelegatingSeekableInputStream;

/** Presents Iceberg's files to Parquet, whose interfaces have the same names. */
final class ParquetStreams {
  private ParquetStreams() {}

  /** Left to itself, Parquet parses Hadoop's XML defaults for every file. */
  static ParquetConfiguration emptyConfiguration() {
    Configuration empty = new Configuration(false);
    empty.setClassLoader(ParquetStreams.class.getClassLoader());
    return new HadoopParquetConfiguration(empty);
  }

  static org.apache.parquet.io.InputFile input(InputFile file) {
    return new org.apache.parquet.io.InputFile() {
      @Override
      public long getLength() {
        return file.getLength();
      }

      @Override
      public DelegatingSeekableInputStream newStream() {
        SeekableInputStream in = file.newStream();
        return new DelegatingSeekableInputStream(in) {
          @Override
          public long getPos() throws IOException {
            return in.getPos();
          }

          @Override
          public void seek(long position) throws IOException {
            in.seek(position);
          }
        };
      }

      @Override
      public String toString() {
        return file.location();
      }
    };
  }

  static org.apache.parquet.io.OutputFile output(PositionOutputStream out) {
    return new org.apache.parquet.io.OutputFile() {
      @Override
      public DelegatingPositionOutputStream create(long blockSizeHint) {
        return new DelegatingPositionOutputStream(out) {
          @Override
          public long getPos() throws IOException {
            return out.getPos();
          }
        };
      }

      @Override
      public DelegatingPositionOutputStream createOrOverwrite(long blockSizeHint) {
        return create(blockSizeHint);
      }

      @Override
      public boolean supportsBlockSize() {
        return false;
      }

      @Override
      public long defaultBlockSize() {
        return 0;
      }
    };
  }
}
