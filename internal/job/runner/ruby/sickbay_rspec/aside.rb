# frozen_string_literal: true

module SickbayRSpec
  # Keeps a run of sickbay's own from touching the user's files.
  module Aside
    # For RSpec's loader of formatters.
    module Formatters
      # Any formatter may write files of its own. This one stays, since it can raise a deprecation as an error.
      def add(formatter, *)
        super if formatter == RSpec::Core::Formatters::DeprecationFormatter
      end

      private

      def open_stream(_path)
        File.open(File::NULL, 'w')
      end
    end

    # For RSpec's runner.
    module Statuses
      private

      def persist_example_statuses; end
    end

    # @param runner [RSpec::Core::Runner]
    # @return [Object] what the block returns
    def self.around(runner)
      RSpec::Core::Formatters::Loader.prepend(Formatters)
      runner.extend(Statuses)
      yield
    ensure
      Sickbay::Coverage.drop
    end
  end
end
