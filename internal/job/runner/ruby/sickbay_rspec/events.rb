# frozen_string_literal: true

module SickbayRSpec
  # Writes events as they happen, so that a crash leaves what came before it.
  class Events
    # @param configuration [RSpec::Core::Configuration]
    def initialize(configuration)
      @configuration = configuration
      @pid = Process.pid
      @file = File.open(File.join(FOLDER, "rspec-#{Random.urandom(8).unpack1('H*')}.events"), 'wb')
      @file.sync = true
      write('start', label: Environment.label)
    end

    # A process that an example forks may unwind through RSpec, but does not speak for the run.
    #
    # @param event [String]
    # @param fields [Hash{Symbol => Object}]
    def write(event, fields = {})
      @file.write("#{Json.generate({ event: event }.merge!(fields))}\n") if Process.pid == @pid
    end

    # Reports something that no rule may excuse.
    #
    # @param message [String]
    # @param exception [Exception, nil]
    def error(message, exception = nil, **fields)
      detail = exception ? failure(exception).values.join("\n") : ''
      write('error', message: message, detail: detail, **fields)
    end

    # Ends a run of which the rest cannot be recorded.
    #
    # @param reason [String]
    def give_up(reason)
      write('unrecorded', message: reason)
      write('end')
    end

    # @param exception [Exception]
    # @return [Hash{Symbol => String}] the message and detail of a failure
    def failure(exception)
      backtrace = @configuration.backtrace_formatter.format_backtrace(exception.backtrace)
      {
        message: "#{exception.class}: #{Json.utf8(exception.message.to_s).strip}",
        detail: backtrace.map { |frame| Json.utf8(frame) }.join("\n")
      }
    end

    def close
      @file.close
    end
  end
end
