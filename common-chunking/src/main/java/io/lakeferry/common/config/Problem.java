package io.lakeferry.common.config;

/** What is wrong with one setting, and how to fix it. */
public record Problem(String setting, String message) {
  /** Connect's reply lists messages without their keys, so the text has to name the setting. */
  @Override
  public String toString() {
    return message.contains(setting) ? message : setting + ": " + message;
  }
}
