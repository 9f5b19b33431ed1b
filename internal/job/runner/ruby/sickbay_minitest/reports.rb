# frozen_string_literal: true

module SickbayMinitest
  # Looks after the user's own reports.
  module Reports
    # For the JUnit reporter of minitest-reporters, which drops a skip's message. A muted failure would read as a plain skip.
    module MutedInJUnit
      private

      def xml_message_for(result)
        notes = Sickbay.request['notes'].values
        return super unless result.skipped? && result.failure.message.start_with?(*notes)

        Builder::XmlMarkup.new(indent: 2, margin: 2).skipped(message: result.failure.message)
      end
    end

    # For the same reporter, which empties its folder as soon as a test helper makes it.
    module FolderKept
      def initialize(folder = 'test/reports', _empty = nil, *options)
        super(folder, false, *options)
      end
    end

    class << self
      def show_muted
        Minitest::Reporters::JUnitReporter.prepend(MutedInJUnit) if junit_loaded?
      end

      # Keeps a run of sickbay's own from touching the user's files. Any reporter may write some.
      #
      # @param reporter [Minitest::CompositeReporter]
      # @param options [Hash{Symbol => Object}]
      def silence(reporter, options)
        reporter.reporters = [Minitest::SummaryReporter.new(options[:io], options)]
        Sickbay::Coverage.drop
      end

      # Call before the tests are loaded.
      def spare_junit_folder
        TracePoint.trace(:end) do |point|
          point.self.prepend(FolderKept) if point.path.to_s.end_with?('/reporters/junit_reporter.rb') && point.self.is_a?(Class)
        end
      end

      private

      # It is loaded on first use, and needs a gem that the project may lack.
      def junit_loaded?
        defined?(Minitest::Reporters) && !Minitest::Reporters.autoload?(:JUnitReporter) &&
          Minitest::Reporters.const_defined?(:JUnitReporter, false)
      end
    end
  end
end
