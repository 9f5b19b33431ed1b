# frozen_string_literal: true

module Sickbay
  # Writes the events of one start of a runner as they happen, so that a crash leaves what came before it.
  class Events
    # Reports that a run goes unrecorded. A run of sickbay's own ends here, or it would run the whole suite.
    #
    # @param runner [String]
    # @param obstacle [String]
    def self.step_aside(runner, obstacle)
      events = new(runner)
      events.give_up(obstacle)
      events.close
      raise obstacle if Sickbay.request['aside']
    end

    # @param exception [Exception]
    # @param backtrace [Array<String>] its frames, as the runner would show them
    # @return [Hash{Symbol => String}] the message and detail of a failure
    def self.failure(exception, backtrace)
      {
        message: "#{exception.class}: #{Json.utf8(exception.message.to_s).strip}",
        detail: backtrace.map { |frame| Json.utf8(frame) }.join("\n")
      }
    end

    # @param runner [String]
    def initialize(runner)
      @pid = Process.pid
      @file = File.open(File.join(FOLDER, "#{runner}-#{Random.urandom(8).unpack1('H*')}.events"), 'wb')
      @file.sync = true
      write('start', label: Environment.label)
    end

    # A process that a test forks may unwind through the runner, but does not speak for the run.
    #
    # @return [Boolean]
    def forked?
      Process.pid != @pid
    end

    # @param event [String]
    # @param fields [Hash{Symbol => Object}]
    def write(event, fields = {})
      @file.write("#{Json.generate({ event: event }.merge!(fields))}\n") unless forked?
    end

    # Reports something that no rule may excuse.
    #
    # @param message [String]
    # @param failure [Hash{Symbol => String}] what was raised, if anything was
    def error(message, failure, **fields)
      write('error', message: message, detail: failure.values.join("\n"), **fields)
    end

    # Ends a run of which the rest cannot be recorded.
    #
    # @param reason [String]
    def give_up(reason)
      write('unrecorded', message: reason)
      write('end')
    end

    def close
      @file.close
    end
  end
end
