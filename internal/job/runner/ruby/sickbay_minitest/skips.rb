# frozen_string_literal: true

module SickbayMinitest
  # Makes skips, and reads those that tests made.
  module Skips
    # Minitest gives a skip its backtrace as text, so this stands in for Thread::Backtrace::Location.
    Frame = Struct.new(:path, :absolute_path, :lineno, :base_label)
    FRAME = /\A(.+?):(\d+):in [`'](?:.*[ #.])?(.+)'\z/.freeze
    TEST_RUNNER = %r{/minitest/test\.rb:\d+:}.freeze

    class << self
      # @param reason [String]
      # @param backtrace [Array<String>, nil]
      # @return [Minitest::Skip]
      def make(reason, backtrace)
        Minitest::Skip.new(reason).tap { |skip| skip.set_backtrace(backtrace || []) }
      end

      # @param skip [Minitest::Skip]
      # @return [Boolean] whether it plainly cannot depend on another test
      def plain?(skip)
        return true if skip.message == '(no tests defined)'

        lines = Array(skip.backtrace).take_while { |line| !TEST_RUNNER.match?(line) }
        frames = lines.map { |line| frame(line) }
        frames.all? && Sickbay::Source.plain_skip?(frames)
      end

      private

      def frame(line)
        path, number, label = FRAME.match(line)&.captures
        Frame.new(path, File.expand_path(path, Sickbay::DIRECTORY), number.to_i, label) if path
      end
    end
  end
end
