# frozen_string_literal: true

module Sickbay
  # Knows which environment variables a test may set. It reads the project's source as well as watching the run,
  # since a test that failed, or was left out, never got as far as its changes.
  module Variables
    # Stands for a name that the source computes, and that may therefore be any.
    ANY = '*'
    INSTALLED = %r{(\A|/)(node_modules|vendor/bundle|gems)/}.freeze
    LIBRARIES = %w[rubylibprefix rubyarchdir vendordir sitedir].freeze
    # Each of these captures the code that gives the variable's name.
    NAMED_WRITES = [
      /\bENV\[((?:[^\[\]\n]|\[[^\]\n]*\])*)\]\s*(?:\|\||&&|\+)?=(?![=~>])/,
      /\bENV\.(?:store|delete)\b\(?\s*([^,)\s]*)/
    ].freeze
    # These change many variables at once, or hand ENV to code that might.
    OTHER_WRITES = /
      \bENV\.(?:update|replace|clear|shift|delete_if|keep_if|send|public_send|\w+!)
      | [=(,]\s*ENV\s*(?:[,);]|$)
      | ^[ \t]+.*\bDotenv\.(?:load|overload)
    /x.freeze

    class << self
      # Starts from the variables as they are before any test runs.
      def watch(directory)
        @directory = directory
        @before = ENV.to_h
        @changed = []
        @settable = nil
      end

      # Remembers the variables that differ now, since a later test may put them back.
      def note_changes
        now = ENV.to_h
        @changed |= (now.keys | @before.keys).reject { |name| now[name] == @before[name] } unless now == @before
      end

      # @return [Boolean] whether a variable has the same value whatever tests have run
      def fixed?(name)
        note_changes
        @settable ||= sources.flat_map { |file| names_set_in(File.binread(file)) }
        ((@changed + @settable) & [name, ANY]).empty?
      end

      private

      # @return [Array<String>] the project's files, with any helpers that it loaded from outside its folder
      def sources
        own = Dir.glob('**/*.{rb,rake}', base: @directory).grep_v(INSTALLED).map { |file| File.join(@directory, file) }
        libraries = [SOURCE, *RbConfig::CONFIG.values_at(*LIBRARIES)].compact
        loaded = $LOADED_FEATURES.grep(/\.rb\z/).grep_v(INSTALLED).reject { |file| file.start_with?(*libraries) }
        (own | loaded).select { |file| File.file?(file) }
      end

      def names_set_in(text)
        code = text.gsub(/^\s*#.*/, '')
        keys = NAMED_WRITES.flat_map { |pattern| code.scan(pattern).flatten }
        names = keys.map { |key| key[/\A\s*['"](\w+)['"]\s*\z/, 1] || ANY }
        OTHER_WRITES.match?(code) ? [ANY] : names
      end
    end
  end
end
