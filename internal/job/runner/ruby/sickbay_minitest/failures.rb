# frozen_string_literal: true

module SickbayMinitest
  # How a failure reads in sickbay's results, and in Minitest's own reports.
  module Failures
    class << self
      # @param failure [Exception]
      # @return [Hash{Symbol => String}] its message and detail
      def describe(failure)
        error = raised(failure)
        Sickbay::Events.failure(error, Minitest.filter_backtrace(users_frames(error)))
      end

      # @param result [Minitest::Result]
      # @return [Array<Hash{Symbol => String}>]
      def of(result)
        result.failures.grep_v(Minitest::Skip).map { |failure| describe(failure) }
      end

      # Takes the hook's own frames out of the backtraces that reporters will show.
      #
      # @param result [Minitest::Result]
      def hide_hook(result)
        errors = result.failures.map { |failure| raised(failure) }
        errors.reject(&:frozen?).select(&:backtrace).each { |error| error.set_backtrace(users_frames(error)) }
      end

      # Makes a failed result a skipped one, whose reason starts with a note.
      #
      # @param result [Minitest::Result]
      # @param note [String]
      def mute(result, note)
        result.failures = [Skips.make(Sickbay.muted_reason(note, of(result)), result.failure.backtrace)]
      end

      private

      def raised(failure)
        failure.is_a?(Minitest::UnexpectedError) ? failure.error : failure
      end

      def users_frames(error)
        Array(error.backtrace).reject { |frame| frame.start_with?(Sickbay::SOURCE, '<internal:trace_point>') }
      end
    end
  end
end
