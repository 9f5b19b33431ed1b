# frozen_string_literal: true

module SickbayRSpec
  # Writes events, with exceptions as RSpec would show them.
  class Events < Sickbay::Events
    # @param configuration [RSpec::Core::Configuration]
    def initialize(configuration)
      super('rspec')
      @configuration = configuration
    end

    # Reports something that no rule may excuse.
    #
    # @param message [String]
    # @param exception [Exception, nil]
    def error(message, exception, **fields)
      super(message, exception ? failure(exception) : {}, **fields)
    end

    # @param exception [Exception]
    # @return [Hash{Symbol => String}] the message and detail of a failure
    def failure(exception)
      Sickbay::Events.failure(exception, @configuration.backtrace_formatter.format_backtrace(exception.backtrace))
    end
  end
end
